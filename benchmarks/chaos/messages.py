"""Messages are dropped, doubled and reordered from outside, by a rival consumer that gets to them first."""

from collections import defaultdict
from collections.abc import Callable

from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.chaos.stack import Stack
from label_infra.local import emulator, template

type Change = Callable[[list[str]], list[str]]


class Rival:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._sqs = emulator.client("sqs", stack.endpoint)
        queues = template.resources(template.read(), "AWS::SQS::Queue")
        self._urls = [emulator.queue_url(stack.endpoint, name) for name in queues if "RedrivePolicy" in queues[name]]

    def tamper(self, change: Change, at_least: int) -> None:
        """Takes messages until one queue has given `at_least`. Each then gets back what `change` makes of them."""
        taken: defaultdict[str, list[str]] = defaultdict(list)

        def has_enough() -> bool:
            for url in self._urls:
                taken[url].extend(self._take(url))
            return any(len(bodies) >= at_least for bodies in taken.values())

        try:
            self._stack.wait_for_work(has_enough)
        finally:
            for url, bodies in taken.items():
                for body in change(bodies):
                    self._sqs.send_message(QueueUrl=url, MessageBody=body)

    def _take(self, url: str) -> list[str]:
        try:
            messages = self._sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages", [])
        except (BotoCoreError, ClientError):  # The emulator is still making its queues again.
            return []
        for message in messages:
            self._sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
        return [message["Body"] for message in messages]
