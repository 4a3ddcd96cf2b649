from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.accounts.routes import auth_routes
    from label_backend.lambdas.http import http_app

app = http_app("auth", auth_routes)
