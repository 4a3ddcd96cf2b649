from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.audit.routes import routes as audit
    from label_backend.lambdas.http import http_app
    from label_backend.stats.routes import routes as stats

app = http_app("audit", audit, stats)
