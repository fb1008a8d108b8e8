"""CronJob. Its next Job takes the new stamp, so its rollout is always done."""

import re

from restamp.model import names
from restamp.model.kind import NextJob, WorkloadKind
from restamp.model.objects import Json, annotations, entries, mapping, text

# A CronJob's name has at most 52 characters, and a Job's at most 63.
_SUFFIX_LENGTH = 10
# Minutes since 1970, from 2019 on. A date such as 20300107 is less.
_SCHEDULED = re.compile(r"(2[6-9]|[3-9]\d)\d{6}")


class CronJob(WorkloadKind):
    short_name, is_always_served, starts_jobs = "cj", True, True
    pod_owner = "Job"
    read_paths = (("spec", "jobTemplate", "metadata", "annotations"),)

    def unread_annotations(self, obj: Json) -> dict[str, Json]:
        return {"on the Job template": mapping(obj, "spec", "jobTemplate")}

    def name_behind(self, owner: str, pod: Json) -> str:
        """A Job's name ends in its scheduled time, or else its pods have a CronJob's stamp."""
        name, _, suffix = owner.rpartition("-")
        return name if _SCHEDULED.fullmatch(suffix) or names.STAMP in annotations(pod) else ""

    def next_job(self, obj: Json, stamp: str) -> NextJob | None:
        """Builds the Job. Its name derives from the stamp, so a retry starts no second Job."""
        spec, own = mapping(obj, "spec"), mapping(obj, "metadata")
        if spec.get("suspend"):
            return None
        template, name = mapping(spec, "jobTemplate"), text(own, "name")
        owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": name, "uid": own.get("uid")}
        manual = {"cronjob.kubernetes.io/instantiate": "manual", names.STAMP: stamp}
        metadata = {
            "name": f"{name}-{stamp[:_SUFFIX_LENGTH]}",
            "labels": mapping(template, "metadata", "labels"),
            "annotations": annotations(template) | manual,
            # So that the CronJob's history limits apply to it.
            "ownerReferences": [owner | {"controller": True}],
        }
        active = entries(mapping(obj, "status"), "active")
        if any(job.get("name") == metadata["name"] for job in active):
            return None
        runs_alone = text(spec, "concurrencyPolicy") in ("Forbid", "Replace")
        job = {"metadata": metadata, "spec": mapping(template, "spec")}
        return NextJob(job, bool(active) and runs_alone, runs_alone)

    def active_job_patch(self, obj: Json, job: Json) -> Json | None:
        """Adds the Job to `status.active`, where concurrencyPolicy counts it until it finishes."""
        active = entries(mapping(obj, "status"), "active")
        reference = {key: job["metadata"].get(key) for key in ("namespace", "name", "uid")}
        if any(other.get("uid") == reference["uid"] for other in active):
            return None
        return {
            "metadata": {"resourceVersion": mapping(obj, "metadata").get("resourceVersion")},
            "status": {"active": [*active, {"apiVersion": "batch/v1", "kind": "Job"} | reference]},
        }


KIND = CronJob("CronJob", "batch", "v1", "cronjobs", ("spec", "jobTemplate", "spec", "template"))
