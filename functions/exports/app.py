from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.exports.routes import routes as exports
    from label_backend.finetunes.routes import routes as finetunes
    from label_backend.lambdas.http import http_app

app = http_app("exports", exports, finetunes)
