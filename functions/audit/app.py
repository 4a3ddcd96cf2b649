from label_backend.audit.routes import routes
from label_backend.lambdas.http import http_app

app = http_app("audit", routes)
