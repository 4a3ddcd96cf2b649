from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.extraction.routes import routes
    from label_backend.lambdas.http import http_app

app = http_app("extraction", routes)
