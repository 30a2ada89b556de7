from tests.server.serving import ODILE, new_subject

MISFILED = "Patient : BENALI Karim\nAsthme stable."


def upload(server, text, **fields):
    return server.post("/api/v1/files", data=fields, files={"files": ("scan.txt", text.encode())})


def test_another_patients_letter_is_held_and_cannot_be_released_to_the_wrong_subject(server):
    subject = new_subject()
    before = {each["id"] for each in server.get("/api/v1/review").json()["held"]}
    answers = [server.ingest(subject, MISFILED), upload(server, MISFILED, subject=subject["id"]).json()]
    assert [answer["results"][0]["code"] for answer in answers] == ["other_patient"] * 2
    held = {each["id"] for each in server.get("/api/v1/review").json()["held"]} - before
    assert len(held) == 2
    for each in held:
        assert server.api(f"review/{each}/release", subject=subject["id"]).is_client_error
        assert server.api(f"review/{each}/release", subject="7730588102").status_code == 404
        server.delete(f"/api/v1/review/{each}").raise_for_status()


def test_a_known_id_with_another_name_is_refused(server):
    other = ODILE | {"given_name": "Karim", "family_name": "Benali"}
    assert server.api("documents", subject=other, documents=[{"text": "Toux."}]).is_client_error
    assert upload(server, "Toux.", subject=other["id"], family_name="Benali").is_client_error
    assert server.context.store.record(ODILE["id"]).subject.family_name == "Vasseur"


def test_a_new_id_with_no_name_gets_a_note(server):
    [result] = server.ingest(new_subject()["id"], "Toux.")["results"]
    assert "a record was made" in result["notes"][0]
