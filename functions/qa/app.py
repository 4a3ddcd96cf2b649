from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.lambdas.http import http_app
    from label_backend.qa.routes import routes

app = http_app("qa", routes)
