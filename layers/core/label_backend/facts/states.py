from label_backend.facts.models import FactStatus
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition

WITHDRAW = Transition(Text("withdraw the fact", "撤回事实"), {FactStatus.ACTIVE}, FactStatus.WITHDRAWN)
RETRACT = Transition(
    Text("retract the fact", "撤回事实"),
    {FactStatus.ACTIVE},
    FactStatus.WITHDRAWN,
    Text("Read the fact to see the batches that hold it.", "可读取该事实，查看含有它的批次。"),
)
