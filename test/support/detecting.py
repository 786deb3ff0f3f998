"""Reading a detection result in one line."""

from autodev.detect.run import detect


def found(project, required=True):
    """`{"cmd:node": "22", "pc:openssl": None}`: each need that is (or is not) required, with its strongest version."""
    needs = sorted(detect(project), key=lambda need: -need.evidence.weight)
    keys = {f"{need.naming}:{need.name}" for need in needs if need.required}
    result = {}
    for need in needs:
        key = f"{need.naming}:{need.name}"
        if (key in keys) == required and result.get(key) is None:
            result[key] = need.version.text if need.version else None
    return result
