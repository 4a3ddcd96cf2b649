from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.ingestion.routes import routes as ingestion_routes
    from label_backend.lambdas.http import http_app
    from label_backend.removal.routes import routes as removal_routes
    from label_backend.sources.routes import routes

app = http_app("sources", routes, ingestion_routes, removal_routes)
