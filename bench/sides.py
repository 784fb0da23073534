"""The contenders: how each is started, and the same job in the form that each takes."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import kube
import meters
from kube import Json

HELPER_IMAGE = "rota:bench"


def pod_spec(command: list[str], restart_policy: str = "Never") -> Json:
    return {"restartPolicy": restart_policy, "containers": [{"name": "main", "image": "busybox:1", "command": command}]}


def post_rota(space: str, kind: str, name: str, spec: Json) -> Json:
    body = {"apiVersion": "rota.dev/v1alpha1", "kind": kind, "metadata": {"name": name}}
    path = f"/apis/rota.dev/v1alpha1/namespaces/{space}/{kind.lower()}s"
    return kube.call("POST", path, body | {"spec": {"image": "busybox:1"} | spec})


def post_job(side: str, space: str, name: str, schedule: str, command: list[str]) -> None:
    if side == "native":
        job = {"backoffLimit": 0, "activeDeadlineSeconds": 600, "template": {"spec": pod_spec(command)}}
        spec = {"schedule": schedule, "timeZone": "Etc/UTC", "concurrencyPolicy": "Forbid"}
        body = {
            "metadata": {"name": name},
            "spec": spec | {"successfulJobsHistoryLimit": 1, "jobTemplate": {"spec": job}},
        }
        kube.raw("POST", f"/apis/batch/v1/namespaces/{space}/cronjobs", body)
    else:
        warm = {"warmStart": "15s"} if side == "warm" else {}
        post_rota(
            space,
            "CronService",
            name,
            {"schedule": schedule, "command": command, "history": {"succeededPods": 1}} | warm,
        )


def post_long_history(space: str, name: str, schedule: str) -> None:
    made = post_rota(space, "CronService", name, {"schedule": schedule, "history": {"runs": 100}})
    at = made["metadata"]["creationTimestamp"]
    run = {"trigger": "Scheduled", "phase": "Succeeded", "reason": "Completed", "attempts": 1, "exitCode": 0}
    run |= {"scheduledTime": at, "startTime": at, "finishTime": at, "message": "Scheduled run succeeded in 12s"}
    run |= {"node": "ip-10-0-123-45.eu-west-1.compute.internal", "image": "example.com/team/application:1.24.3"}
    runs = [run | {"number": number, "pod": f"{name}-{number}-x7k2p"} for number in range(100, 0, -1)]
    path = f"/apis/rota.dev/v1alpha1/namespaces/{space}/cronservices/{name}/status"
    kube.raw("PUT", path, made | {"status": {"runs": runs, "lastRunNumber": 100}})


def post_workers(side: str, space: str, name: str, replicas: int) -> None:
    command = ["sleep", "1d"]
    if side == "native":
        template = {"metadata": {"labels": {"app": name}}, "spec": pod_spec(command, "Always")}
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
        kube.raw("POST", f"/apis/apps/v1/namespaces/{space}/deployments", {"metadata": {"name": name}, "spec": spec})
    else:
        post_rota(space, "Worker", name, {"command": command, "replicas": replicas})


def kubectl(*arguments: str) -> str:
    return subprocess.run(["kubectl", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


class Operator:
    """rota-operator with default flags, under the shipped service account."""

    def __init__(self, programs: Path, *flags: str) -> None:
        config = json.loads(kubectl("config", "view", "--raw", "--flatten", "-o", "json"))
        config["users"][0]["user"] = {"token": kubectl("-n", "rota-system", "create", "token", "rota").strip()}
        (kube.STATE / "rota.conf").write_text(json.dumps(config))
        self.log = kube.STATE / f"rota-{time.time_ns()}.log"
        self.began = time.time()
        with self.log.open("w") as log:
            environment = os.environ | {"KUBECONFIG": str(kube.STATE / "rota.conf")}
            self.process = subprocess.Popen([programs / "rota-operator", *flags], env=environment, stderr=log)

    def await_scheduling(self) -> None:
        if not kube.until(lambda: " scheduling " in self.log.read_text(), time.time() + 120, 0.02):
            raise RuntimeError(f"the operator did not start: {self.log.read_text()[-2000:]}")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


def install() -> None:
    kubectl("create", "namespace", "rota-system")
    kubectl("apply", "-f", "crds", "-f", "manifests/rbac.yaml")
    kubectl("wait", "--for", "condition=Established", "crd", "--all")


@contextmanager
def controller(side: str, programs: Path) -> Iterator[int]:
    """Runs the side's controller, and yields its process id."""
    if side in ("native", "floor"):
        yield meters.pid_of("kube-controller-manager")
        return
    flags = []
    if side == "warm":
        with tempfile.TemporaryDirectory() as root:
            Path(root).chmod(0o755)
            shutil.copy(programs / "rota-hold", root)
            subprocess.run(["scripts/cluster", "image", HELPER_IMAGE, root], check=True, stdout=subprocess.DEVNULL)
        flags = ["--helper-image", HELPER_IMAGE]
    install()
    operator = Operator(programs, *flags)
    try:
        operator.await_scheduling()
        yield operator.process.pid
    finally:
        operator.stop()
