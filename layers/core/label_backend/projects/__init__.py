"""Topics within a company. Every source belongs to one."""
