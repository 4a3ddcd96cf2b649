from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.checkup.routes import routes as checkup_routes
    from label_backend.config.routes import routes
    from label_backend.lambdas.http import http_app

app = http_app("config", routes, checkup_routes)
