from label_backend.facts.models import FactStatus
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition

WITHDRAW = Transition(Text("withdraw the fact", "撤回事实"), {FactStatus.ACTIVE}, FactStatus.WITHDRAWN)
