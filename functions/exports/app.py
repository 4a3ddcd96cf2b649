from label_backend.exports.routes import routes
from label_backend.lambdas.http import http_app

app = http_app("exports", routes)
