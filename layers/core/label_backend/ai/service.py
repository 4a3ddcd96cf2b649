"""The `service` provider: the users' own AI service, which shares the buckets."""

from label_backend.plumbing import environment
from label_backend.plumbing.database import Row
from label_backend.plumbing.errors import Code, Refusal

_TIMEOUT_SECONDS = 30


def is_the_provider() -> bool:
    return environment.optional("LABEL_AI_PROVIDER").strip().lower() == "service"


def start(operation: str, request: Row) -> None:
    """Ask for work that ends with a callback. No cause quotes the reply, which may echo the callback's secret."""
    import httpx

    base_url, key = environment.optional("LABEL_AI_BASE_URL"), environment.optional("LABEL_AI_API_KEY")
    if not base_url:
        raise Refusal(
            Code.AI_NOT_CONFIGURED,
            "The AI service has no address. Ask the operator to set LABEL_AI_BASE_URL.",
            "尚未配置 AI 服务的地址，请运维人员设置 LABEL_AI_BASE_URL。",
        )
    url = f"{base_url.rstrip('/').removesuffix('/api/v1')}/api/v1/{operation}"
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        with httpx.stream("POST", url, json=request, headers=headers, timeout=_TIMEOUT_SECONDS) as reply:
            problem = None if reply.is_success else f"HTTP {reply.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = type(error).__name__
    if problem:
        raise Refusal(
            Code.UNAVAILABLE,
            f"The AI service did not take the request ({problem}). Ask the operator to check it.",
            f"AI 服务未接受请求（{problem}），请运维人员检查。",
        )
