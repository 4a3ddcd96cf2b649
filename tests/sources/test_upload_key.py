from tests.support.api import at_once, invalid, post_file, refused


def test_a_repeat_gives_the_same_source_at_every_stage(company):
    def upload():
        return company.admin.upload("A text.", uploadKey="k-1", createTasks="MANUAL")

    (source_id,) = {source["id"] for source in at_once(upload, upload, upload)}
    assert company.ingested(source_id)["uploadKey"] == "k-1"
    assert (upload()["id"], upload()["ingestStatus"]) == (source_id, "COMPLETED")
    company.stack.work()
    assert (company.admin.ids("source/list"), len(company.admin.ids("tasks"))) == ([source_id], 1)
    with refused(409, "ALREADY_EXISTS", saying="another name or size"):
        company.admin.upload("Another text.", uploadKey="k-1")
    company.admin.delete(f"source/{source_id}")
    assert upload()["id"] != source_id


def test_a_key_belongs_to_its_uploader_and_project(company):
    second = company.add_project()
    mine, elsewhere, other_key, theirs = (
        by.upload("A text.", **options)["id"]
        for by, options in (
            (company.admin, {"uploadKey": "a"}),
            (company.admin, {"uploadKey": "a", "projectId": second}),
            (company.admin, {"uploadKey": "b"}),
            (company.uploader, {"uploadKey": "a"}),
        )
    )
    assert company.admin.ids("source/list", uploadKeys="a,b,c") == [mine, elsewhere, other_key]
    assert company.admin.ids("source/list", uploadKeys="a", projectId=second) == [elsewhere]
    assert company.uploader.ids("source/list", uploadKeys="a,b") == [theirs]
    with invalid("uploadKey"):
        company.admin.upload("A text.", uploadKey="a,b")
    with invalid("uploadKeys"):
        company.admin.get("source/list", uploadKeys=",".join("a" * 101))


def test_an_upload_whose_url_expired_gets_a_new_one_and_a_new_hour(company, stack):
    def ask():
        return company.admin.post("source/upload-url", fileName="a.txt", fileSize=7, uploadKey="k")

    source_id = ask()["source"]["id"]
    stack.sql("UPDATE source_data SET created_at = now() - interval '2 hours' WHERE id = %s", source_id)
    company.later()
    assert company.admin.get(f"source/{source_id}")["ingestStatus"] == "FAILED"
    ticket = ask()
    company.later()
    waiting = company.admin.get(f"source/{source_id}")
    assert (ticket["source"]["id"], waiting["ingestStatus"], waiting["errorMessage"]) == (source_id, "UPLOADING", None)
    post_file(ticket, b"A text.").raise_for_status()
    assert company.ingested(source_id)["ingestStatus"] == "COMPLETED"


def test_a_file_that_could_not_be_read_stays_failed(company):
    failed = company.source(b"%PDF-1.4 broken", "a.pdf", uploadKey="k")
    again = company.admin.upload(b"%PDF-1.4 broken", "a.pdf", uploadKey="k")
    assert (again["id"], again["ingestStatus"], again["errorMessage"]) == (
        failed["id"],
        "FAILED",
        failed["errorMessage"],
    )
