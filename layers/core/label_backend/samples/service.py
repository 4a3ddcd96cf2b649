from label_backend.plumbing.database import Tx
from label_backend.plumbing.errors import NotFound
from label_backend.plumbing.messages import Text
from label_backend.samples import provenance, store
from label_backend.samples.models import SampleDetail


def get(tx: Tx, sample_id: int) -> SampleDetail:
    """Also one that has been withdrawn since, because a batch may hold it."""
    sample = store.find_once_approved(tx, sample_id)
    if sample is None:
        raise NotFound(Text("approved sample", "已通过的样本"), sample_id)
    return SampleDetail.model_validate(store.shown(sample) | {"provenance": provenance.of(tx, [sample])[0]})
