#!/bin/bash
# Tries LogReg Lab on a Windows Python under Wine. Written for Debian 12; needs micromamba.
#
#   tests/wine.sh                   from a clean copy: the screenshots, then the whole suite
#   tests/wine.sh screenshots       only the screenshots, in the last copy
#   tests/wine.sh test [ARGUMENTS]  only the tests, in the last copy; the arguments go to pytest
#
# The Wine prefix and the screenshots are kept in $LOGREG_WINE_DIR. Delete it to start afresh.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
work=$(realpath -m "${LOGREG_WINE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/logreg-lab-wine}")
drive=$work/prefix/drive_c
copy="$drive/Zoë's αβ/LogReg Lab" # code page 1252 has the ë, and lacks the Greek
export WINEPREFIX=$work/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' # each would open a dialog and wait
unset PYTHONPATH DISPLAY WAYLAND_DISPLAY
[ -z "${LOGREG_SAMPLES:-}" ] || LOGREG_SAMPLES=Z:$(realpath "$LOGREG_SAMPLES")

require_packages() {
    local package missing=()
    for package in wine wine64 fonts-wine fonts-dejavu-core gcc-mingw-w64-x86-64-win32 \
        xvfb xdotool imagemagick; do
        dpkg-query -Wf '${Status}' $package 2>&1 | grep -q 'ok installed' || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "First run: sudo apt-get install --no-install-recommends ${missing[*]}" >&2
        exit 2
    fi
}

# Links a DLL into System32 from a list of exports on standard input, and any further arguments.
link_dll() {
    { echo EXPORTS && cat; } >"$work/$1.def"
    x86_64-w64-mingw32-gcc -shared -o "$drive/windows/system32/$1.dll" "$work/$1.def" "${@:2}"
}

make_prefix() {
    rm -rf "$WINEPREFIX" && mkdir -p "$work"
    wine wineboot --init
    wine winecfg -v win10
    # Wine 8 cannot run a Python after 3.11. With ICU beside it, this one is laid out as Anaconda is.
    micromamba create --quiet --yes --prefix "$drive/conda" --platform win-64 \
        --channel conda-forge python=3.11 icu=78
    rm -rf "$drive/conda/lib" # made for Linux, and it would hide Lib
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold,Mono,Mono-Bold}.ttf "$drive/windows/Fonts"
    # Qt cannot find Wine's default font, so this sets a LOGFONTW of 12 pixels and normal weight.
    local face=$(printf 'DejaVu Sans' | od -An -tx1 | tr -d '\n' | sed -E 's/ (..)/\100/g')
    for use in MessageFont MenuFont StatusFont; do
        wine reg add 'HKCU\Control Panel\Desktop\WindowMetrics' /v $use /t REG_BINARY /f \
            /d "$(printf 'f4ffffff%024d9001%020d%s%084d' 0 0 "$face" 0)"
    done

    # The rest supplies what Windows 10 has in System32 and Wine 8 does not.
    cp "$drive"/conda/{ucrtbase.dll,Library/bin/icu{uc,dt}78.dll} "$drive/windows/system32"
    # Qt imports ICU's converters without the version in their names.
    x86_64-w64-mingw32-objdump -p "$drive/windows/system32/icuuc78.dll" |
        sed -nE 's/.*\] (ucnv_\w+)_78$/\1 = icuuc78.\1_78/Ip' | link_dll icuuc
    # Polars takes its random bytes from ProcessPrng, which has the signature of RtlGenRandom.
    link_dll bcryptprimitives <<<'ProcessPrng = advapi32.SystemFunction036'
    # Qt asks for the screen's colour profile, and copes with there being none.
    echo 'void *no_profile(void) { return 0; }' >"$work/mscms.c"
    printf '%s = no_profile\n' OpenColorProfileW CloseColorProfile GetColorProfileFromHandle \
        WcsCreateIccProfile | link_dll mscms "$work/mscms.c"
    touch "$WINEPREFIX/complete"
}

# Runs a Windows program with Microsoft's C runtime. Wine gives Python valid streams only on pipes.
windows() {
    local native=mscms,ucrtbase,vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2
    : | WINEDLLOVERRIDES="$WINEDLLOVERRIDES;$native=n,b" wine "$@" 2>&1 | cat
}

run_py() { windows 'C:\conda\python.exe' run.py "$@"; }

take_screenshots() {
    rm -f "$work"/{window,export}.png
    run_py iris --export "Z:$work/export.png"
    wineserver --wait # the next program then starts a desktop on the new display
    exec {numbers}< <(exec Xvfb -displayfd 1 -screen 0 1600x1000x24 -noreset)
    local screen=$! number window
    trap "wineserver --kill || true; kill $screen" EXIT
    read -ru "$numbers" number
    export DISPLAY=:$number
    run_py &
    window=$(timeout 120 xdotool search --sync --onlyvisible --name 'LogReg Lab$' | head -1)
    sleep 10 # for the table to load
    xdotool windowfocus "$window" key space sleep 20
    import -window "$window" "$work/window.png"
    echo "Look at $work/window.png and $work/export.png"
}

require_packages
[ -e "$WINEPREFIX/complete" ] || make_prefix
(($#)) || rm -rf "$copy"
mkdir -p "$copy"
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" -c --null --ignore-failed-read -T - | tar -C "$copy" -x
cd "$copy"
case ${1:-all} in
all) (take_screenshots); run_py test ;;
screenshots) (take_screenshots) ;;
test) run_py "$@" ;;
*) echo "Usage: $0 [screenshots | test [ARGUMENTS]]" >&2 && exit 2 ;;
esac
