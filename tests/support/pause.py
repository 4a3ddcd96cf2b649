import threading


class Pause:
    """Stops the first call of a real function just after it returns, until the test lets it go on."""

    def __init__(self, monkeypatch, module, name):
        self.reached, self.resume, real = threading.Event(), threading.Event(), getattr(module, name)

        def paused(*arguments):
            result = real(*arguments)
            if not self.reached.is_set():
                self.reached.set()
                assert self.resume.wait(30)
            return result

        monkeypatch.setattr(module, name, paused)
