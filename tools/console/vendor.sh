#!/bin/sh
# Copies the console's libraries, at the versions in tools/package.json, into its assets.
set -eu
cd "$(dirname "$0")/../node_modules"
vendor=../../internal/console/assets/vendor

# The content security policy allows no import map, so a bare import becomes a relative one.
copy() {
  {
    echo "// @ts-nocheck"
    echo "// $1 $(node -p "require('./$1/package.json').version"); see $1.LICENSE.txt"
    sed -e 's|from *"preact"|from"./preact.js"|' -e '/^\/\/# sourceMappingURL/d' "$1/$2"
  } > "$vendor/$3"
  cp "$1/LICENSE" "$vendor/$1.LICENSE.txt"
}

copy preact dist/preact.mjs preact.js
copy preact hooks/dist/hooks.mjs hooks.js
copy htm dist/htm.module.js htm.js
copy sortablejs modular/sortable.esm.js sortable.js
