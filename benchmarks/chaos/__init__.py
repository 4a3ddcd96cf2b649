"""Clients work the whole pipeline on a real local stack while faults strike it. Then its promises are checked."""
