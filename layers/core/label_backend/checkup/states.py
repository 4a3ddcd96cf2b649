from label_backend.checkup.models import CheckStatus
from label_backend.plumbing.messages import Text
from label_backend.plumbing.states import Transition

FINISH = Transition(Text("finish the check", "完成检查"), {CheckStatus.PENDING}, CheckStatus.DONE)
