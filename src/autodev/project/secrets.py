"""Files that hold credentials. They are never read, sent to a model or copied to the Nix store."""

import re

SECRET = re.compile(
    r"""(?:^|/)(?:
        \.env(?:\.(?!(?:.*\.)?(?:example|sample|template|dist)$)[^/]+)? | [^/]+\.env | \.envrc\.(?:local|private)
      | \.npmrc | \.pypirc | [._]netrc | \.pgpass | \.my\.cnf | \.git-credentials | \.htpasswd | \.dockercfg
      | \.dev\.vars | \.vault-token | auth\.json | \.?credentials | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
      | \.?(?:secrets?|credentials|service[-_]?account[^/]*|client_secret[^/]*)\.(?:json|ya?ml|toml|ini|txt|xml)
      | [^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | (?:\.ssh|\.aws|\.gnupg|\.kube|\.secrets)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)


def is_secret(path: str) -> bool:
    return SECRET.search(path) is not None
