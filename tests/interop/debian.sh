#!/bin/sh
# Unpacks Debian's packages into a folder. It installs nothing, and needs no root.
#
#   debian.sh source RELEASE FOLDER PACKAGE       a source package, with Debian's patches applied
#   debian.sh binary RELEASE FOLDER PACKAGE...    binary packages, without their dependencies
#
# They come from the mirror that this machine's apt uses.
set -eu
kind=$1 release=$2 folder=$(realpath -m "$3")
shift 3

mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$1 ~ /\/debian\/?$/ { print $1; exit }')
if [ -z "$mirror" ]; then
    echo "debian.sh: this machine's apt knows no Debian mirror" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
[ "$kind" = source ] && entry=deb-src || entry=deb
echo "$entry $mirror $release main" >sources.list
apt() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}
apt update
if [ "$kind" = source ]; then
    apt source --download-only "$1"
    dpkg-source --no-check --extract ./*.dsc unpacked >/dev/null
else
    apt download "$@"
    for each in ./*.deb; do dpkg-deb --extract "$each" unpacked; done
fi
mkdir -p "$(dirname "$folder")"
rm -rf "$folder"
mv unpacked "$folder"
