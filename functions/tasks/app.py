from label_backend.lambdas import cold_start

with cold_start.importing():
    from label_backend.assignment.routes import routes as assignment_routes
    from label_backend.lambdas.http import http_app
    from label_backend.steering.routes import routes as steering_routes
    from label_backend.tasks.routes import routes

app = http_app("tasks", routes, assignment_routes, steering_routes)
