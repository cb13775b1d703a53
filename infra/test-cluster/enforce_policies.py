#!/usr/bin/python3
"""A stand-in for a network plugin: turns the cluster's NetworkPolicy objects into one node's nftables rules.

It knows selectors by matchLabels, and TCP ports by number. It runs in the cluster's folder.
"""

import json
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# For each direction: the key of its peers, and the fields of a packet that hold the pod's and the peer's address.
DIRECTIONS = {"egress": ("to", "saddr", "daddr"), "ingress": ("from", "daddr", "saddr")}
TRUST = ssl.create_default_context(cafile="api.crt")
TOKEN = Path("tokens.csv").read_text().split(",")[0]


def listed(path: str) -> list[Json]:
    request = urllib.request.Request(f"https://10.200.0.1:6443/{path}", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.urlopen(request, context=TRUST) as reply:
        return list(json.load(reply)["items"])


def selects(selector: Json, labels: Json) -> bool:
    return bool(selector.get("matchLabels", {}).items() <= labels.items())


def addresses(pods: list[Json], peer: Json, home: str) -> set[str]:
    namespaces = peer.get("namespaceSelector", {"matchLabels": {"kubernetes.io/metadata.name": home}})
    return {
        pod["status"]["podIP"]
        for pod in pods
        if "podIP" in pod["status"]
        and selects(namespaces, {"kubernetes.io/metadata.name": pod["metadata"]["namespace"]})
        and selects(peer.get("podSelector", {}), pod["metadata"].get("labels", {}))
    }


def rules(direction: str, policies: list[Json], pods: list[Json]) -> Iterator[str]:
    peers_key, own, other = DIRECTIONS[direction]
    isolated: set[str] = set()
    yield "ct state established,related accept"
    for policy in policies:
        home, spec = policy["metadata"]["namespace"], policy["spec"]
        selected = addresses(pods, {"podSelector": spec["podSelector"]}, home)
        if direction.title() not in spec["policyTypes"] or not selected:
            continue
        isolated |= selected
        for rule in spec.get(direction, []):
            ports = [str(entry["port"]) for entry in rule.get("ports", [])]
            peers = {address for peer in rule.get(peers_key, []) for address in addresses(pods, peer, home)}
            if peers or peers_key not in rule:
                yield among(f"ip {own}", selected) + among(f"ip {other}", peers) + among("tcp dport", ports) + "accept"
    if isolated:
        yield among(f"ip {own}", isolated) + "drop"


def among(field: str, values: set[str] | list[str]) -> str:
    return f"{field} {{ {', '.join(sorted(values))} }} " if values else ""


def table() -> str:
    policies = [] if Path("unenforced").exists() else listed("apis/networking.k8s.io/v1/networkpolicies")
    pods = listed("api/v1/pods?fieldSelector=status.phase!=Succeeded,status.phase!=Failed") if policies else []
    chains = (
        f"chain {direction}_{hook} {{ type filter hook {hook} priority 0;\n"
        + "\n".join(rules(direction, policies, pods))
        + "\n}\n"
        for direction, hook in [("egress", "forward"), ("egress", "input"), ("ingress", "forward")]
    )
    return f"table ip policies {{}}\ndelete table ip policies\ntable ip policies {{\n{''.join(chains)}}}\n"


def main() -> None:
    applied = ""
    while True:
        try:
            wanted = table()
            if wanted != applied:
                subprocess.run(["nft", "-f", "-"], input=wanted, text=True, check=True)
                applied = wanted
        except OSError as fault:
            print(fault, flush=True)
        time.sleep(1)


if __name__ == "__main__":
    main()
