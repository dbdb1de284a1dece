"""Each call gives what the command line does."""

import gzip
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import Any
from unittest import mock

import wasmtime

import argus_verifier as argus
from argus_verifier import _instance, _segments
from support import ANCHOR, EDITED, ROOT, SAMPLES, SOUND, WEEK, WRONG_ANCHOR, Case, cli


class Verify(Case):
    def test_ledgers(self) -> None:
        self.assert_like_cli(argus.verify(SOUND), True, "verify", SOUND)
        self.assert_like_cli(argus.verify(str(EDITED)), False, "verify", EDITED)
        self.assert_like_cli(
            argus.verify(SOUND, anchors=[WRONG_ANCHOR]), False, "verify", SOUND, "--anchor", WRONG_ANCHOR
        )
        anchored = argus.verify(SOUND, anchor_files=[ANCHOR])
        self.assert_like_cli(anchored, True, "verify", SOUND, "--anchor-file", ANCHOR)
        self.assertEqual((anchored.vouched, argus.verify(SOUND).vouched), (True, False))
        self.assertEqual(anchored.report["ledger"]["total_events"], 12)

    def test_the_module_tells_kinds_and_pairs_files(self) -> None:
        days = SAMPLES / "ledger/rotated.2.jsonl", SAMPLES / "ledger/rotated.1.jsonl"
        self.assert_like_cli(argus.verify(*days), True, "verify", *days)
        certificate = SAMPLES / "certificate/evidence.json", SAMPLES / "certificate/certificate.json"
        blocks = SAMPLES / "certificate/trusted-blocks.txt"
        result = argus.verify(*certificate, trusted_blocks_file=blocks)
        self.assert_like_cli(result, True, "verify", *certificate, "--trusted-blocks", blocks)
        stamp = SAMPLES / "timestamp/release-notes.txt", SAMPLES / "timestamp/release-notes.txt.ots"
        roots = SAMPLES / "timestamp/roots.json"
        self.assert_like_cli(
            argus.verify(*stamp, btc_headers=str(roots)), True, "verify", *stamp, "--btc-headers", roots
        )

    def test_a_timestamp_without_its_file_does_not_pass(self) -> None:
        self.assertFalse(
            argus.verify(SAMPLES / "timestamp/release-notes.txt.ots", btc_headers=SAMPLES / "timestamp/roots.json")
        )

    def test_one_pass_never_stands_for_several_subjects(self) -> None:
        certificate = SAMPLES / "certificate/certificate.json"
        with self.no_verdict("usage", "2 subjects"):
            argus.verify(SOUND, certificate)
        self.assertEqual(sorted(r.verified for r in argus.verify_each(SOUND, certificate)), [False, True])
        with self.no_verdict("unreadable", "README.md"):
            argus.verify_each(SOUND, ROOT / "README.md")

    def test_a_slice_starts_from_an_anchor(self) -> None:
        lines = SOUND.read_bytes().splitlines(keepends=True)
        start = f"4:{json.loads(lines[3])['event_hash']}"
        self.assertTrue(argus.verify(b"".join(lines[4:]), from_=start))
        self.assertFalse(argus.verify(b"".join(lines[4:])))

    def test_no_wrong_setting_switches_a_check_off(self) -> None:
        wrong: list[tuple[dict[str, Any], str]] = [
            ({"anchor": WRONG_ANCHOR}, "anchor is no keyword"),
            ({"anchors": None}, "anchors"),
            ({"anchors": {WRONG_ANCHOR}}, "no JSON form"),
            ({"public_key": None}, "public_key"),
            ({"public_key": ""}, "public_key"),
            ({"trust": None}, "trust takes bytes"),
            ({"trust": "missing.json"}, "missing.json"),
            ({"hmac_key": "secret"}, "^hmac_key takes the secret as bytes"),
            ({"expect_commit": "abcdef0"}, "applies to none"),
        ]
        for settings, pattern in wrong:
            with self.subTest(settings), self.no_verdict("usage", pattern):
                argus.verify(SOUND, **settings)
        self.assertFalse(argus.verify(SOUND, anchors=WRONG_ANCHOR))

    def test_an_age_is_measured_from_now(self) -> None:
        fresh = self.folder() / "fresh.jsonl"
        cli("ledger", "append", fresh, "--type", "t", "--actor", "a", "--payload", "{}")
        self.assertTrue(argus.verify(fresh, max_age="1h"))
        self.assertFalse(argus.verify(SOUND, max_age="1h"))


class Audit(Case):
    def test_folders_and_zips(self) -> None:
        week = self.folder() / "week"
        shutil.copytree(WEEK, week / "old")
        (week / "old.txt").write_text("not evidence")
        day = week / "old/2026-11-04.jsonl"
        (week / "day.jsonl.gz").write_bytes(gzip.compress(day.read_bytes()))
        day.unlink()
        archive = shutil.make_archive(str(week), "zip", week)
        for path in (week, archive):
            self.assert_like_cli(argus.audit(path), True, "audit", path)
            self.assert_like_cli(argus.verify(path), True, "verify", path)
        self.assert_like_cli(
            argus.audit(week / "old", week / "day.jsonl.gz"), True, "audit", week / "old", week / "day.jsonl.gz"
        )
        with open(archive, "rb") as file:
            self.assert_like_cli(argus.audit(file), True, "audit", archive)
        (week / "day.jsonl.gz").unlink()
        self.assert_like_cli(argus.audit(week), False, "audit", week)

    def test_a_large_folder_is_shared_among_threads(self) -> None:
        folder, ledger = self.folder(), _instance.run({"op": "demo_generate", "count": 20_000}, [])
        seam = ledger.index(b"\n", 3 << 20) + 1
        (folder / "1.jsonl.gz").write_bytes(gzip.compress(ledger[:seam], 1))
        self.enterContext(mock.patch.object(_segments, "threads", lambda: 3))
        share = self.enterContext(mock.patch.object(_instance, "_share", wraps=_instance._share))
        for rest, verified in ((ledger[seam:], True), (ledger[seam:].replace(b'"index":19000,', b'"index":1,'), False)):
            (folder / "2.jsonl").write_bytes(rest)
            self.assert_like_cli(argus.audit(folder), verified, "audit", folder)
        self.assertEqual(share.call_count, 2)

    def test_a_trust_file_counts_only_as_a_setting(self) -> None:
        logs = self.folder()
        shutil.copy(SOUND, logs)
        trust = logs / "trust.json"
        trust.write_text(json.dumps({"format": "argus-trust/1", "anchors": [WRONG_ANCHOR]}))
        self.assert_like_cli(argus.audit(logs), True, "audit", logs)
        self.assert_like_cli(argus.audit(logs, trust=trust), False, "audit", logs, "--trust", trust)


class Query(Case):
    def test_rows(self) -> None:
        answer = argus.query(SOUND, type="tool.*", anchor_files=[ANCHOR])
        self.assertEqual(answer.output, cli("ledger", "query", SOUND, "--type", "tool.*", "--format", "jsonl").stdout)
        events = [json.loads(line) for line in SOUND.read_bytes().splitlines()]
        wanted = [event["sequence"] for event in events if event["event_type"].startswith("tool.")]
        self.assertEqual([row["sequence"] for row in answer.events], wanted)
        self.assertTrue(answer.vouched and 0 < answer.totals["matched"] < 12)
        self.assertEqual(answer.events[0].keys(), argus.Row.__required_keys__)

    def test_totals(self) -> None:
        answer = argus.query(WEEK, group_by=["@day"], format="csv")
        self.assertEqual(answer.output, cli("ledger", "query", WEEK, "--group-by", "@day", "--format", "csv").stdout)
        self.assertEqual(
            [group["key"] for group in answer.totals["groups"]], [[day.stem] for day in sorted(WEEK.iterdir())]
        )
        with self.no_verdict("usage", "totals"):
            _ = argus.query(WEEK, count=True).events
        with self.no_verdict("usage", "FIELD"):
            argus.query(WEEK, where=["amount"])

    def test_nothing_is_handed_out_unverified_by_accident(self) -> None:
        for answer in (argus.query(EDITED), argus.query(SOUND, anchors=[WRONG_ANCHOR])):
            self.assertFalse(answer)
            self.assertRaises(argus.NotVerifiedError, getattr, answer, "events")
            self.assertRaises(argus.NotVerifiedError, getattr, answer, "totals")


class Package(Case):
    def test_calls_overlap_on_threads(self) -> None:
        paths = [SOUND, EDITED] * 8
        with ThreadPoolExecutor(8) as threads:
            reports = [result.json for result in threads.map(argus.verify, paths)]
        self.assertEqual(reports, [argus.verify(SOUND).json, argus.verify(EDITED).json] * 8)

    def test_a_trap_is_no_verdict_and_spoils_no_later_call(self) -> None:
        class SmallStore(wasmtime.Store):
            def __init__(self, engine: wasmtime.Engine) -> None:
                super().__init__(engine)
                self.set_limits(memory_size=40 << 20)

        padded = SOUND.read_bytes().replace(b"\n", b" " * (30 << 20) + b"\n", 1)
        with mock.patch.object(wasmtime, "Store", SmallStore):
            with self.no_verdict("trap", "stopped unexpectedly"):
                argus.verify(padded)
            self.assertTrue(argus.verify(SOUND))

    def test_errors_and_results_cross_processes(self) -> None:
        error = pickle.loads(pickle.dumps(argus.ArgusError("usage", "text", "anchors")))
        self.assertEqual((error.code, str(error), error.setting), ("usage", "text", "anchors"))
        self.assertFalse(pickle.loads(pickle.dumps(argus.verify(EDITED))))

    def test_the_wheel_names_the_release_of_its_module_and_its_licences(self) -> None:
        wheel = metadata.distribution("argus-verifier")
        self.assertEqual(wheel.version, argus.version())
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", wheel.read_text("licenses/THIRD-PARTY-NOTICES.txt") or "")

    def test_the_snippets_of_the_manual_run(self) -> None:
        environment = {**os.environ, "PYTHONPATH": os.path.dirname(os.path.dirname(argus.__file__))}
        pages = "".join(
            (ROOT / page).read_text() for page in ("README.md", "docs/embedding.md", "wasm/python/README.md")
        )
        snippets = [s for s in re.findall(r"```python\n(.*?)```", pages, re.DOTALL) if "import argus_verifier" in s]
        self.assertTrue(snippets)
        for snippet in snippets:
            with self.subTest(snippet):
                printed = subprocess.check_output([sys.executable, "-c", snippet], cwd=ROOT, env=environment, text=True)
                for promised in re.findall(r"print\(.*\)  # (.*)", snippet):
                    self.assertIn(promised.removesuffix("…"), printed)
