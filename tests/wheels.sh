#!/usr/bin/env bash
# Checks that both locks resolve to wheels on every supported platform. It needs uv, and installs nothing.
set -uo pipefail
cd "$(dirname "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=12.0
status=0
for platform in x86_64-pc-windows-msvc {x86_64,aarch64}-apple-darwin x86_64-manylinux_2_34 \
    aarch64-manylinux_2_39; do
    for python in 3.11 3.12 3.13; do
        for lock in requirements.lock requirements-dev.lock; do
            if uv pip compile --quiet --no-deps --only-binary :all: --python-platform "$platform" \
                --python-version "$python" "$lock" > /dev/null; then
                echo "wheels:    $platform, Python $python, $lock"
            else
                echo "NO WHEELS: $platform, Python $python, $lock"
                status=1
            fi
        done
    done
done
exit $status
