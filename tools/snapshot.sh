# Makes $scratch/repository, for a package manager to install from. Source it in the root.
# shellcheck shell=bash disable=SC2154

# The files as they are now, not as committed, since what is built from them shares the target folder.
git init -q "$scratch/repository"
git --git-dir "$scratch/repository/.git" --work-tree . add -A
git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid \
    -c commit.gpgsign=false commit -q --no-verify -m snapshot

# Gives a clone the times of the originals, or cargo would compile the same engine once more.
mkdir "$scratch/hooks"
cat >"$scratch/hooks/post-checkout" <<'HOOK'
#!/bin/sh
git ls-files -z | xargs -0 -I {} touch -r "$CHECKOUT/{}" {}
HOOK
chmod +x "$scratch/hooks/post-checkout"
export CHECKOUT=$PWD GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=$scratch/hooks
