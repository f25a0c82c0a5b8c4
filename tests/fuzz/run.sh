#!/usr/bin/env bash
# Fuzzes the readers for SECONDS (default 600) under sanitizers. Needs clang and libclang-rt-dev.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build-fuzz/corpus
read -ra libraries <<<"$(pkg-config --cflags --libs fmt icu-uc liblzma libzstd libisal libxxhash serd-0 raptor2 libxml-2.0 ompi)"
sources=(tests/fuzz/readers.cpp src/core/{buffer,file_lock,listener,log,pending_file,printable,strings}.cpp src/{input,text,parallel}/*.cpp
  src/recipe/option.cpp src/ingest/{collector,names,namesakes,observations,records,relabel,terms}.cpp
  src/input/formats/*.cpp)
printf '#include "%s"\n' "${sources[@]}" >build-fuzz/all.cpp
clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DOMPI_SKIP_MPICXX -DBLENDSPACE_HAS_RAPTOR \
  -I. -Isrc -Iinclude build-fuzz/all.cpp "${libraries[@]}" -lbz2 -lcsv -lsimdjson -lstemmer -o build-fuzz/readers

seed() { printf '%b' "$2" >"build-fuzz/corpus/$1"; }
seed triples '\x01Title\nhead;relation;tail;weight\n"a";R;b;1,5\n'
seed cells '\x02a\tx\t1\n'
seed table '\x03name,x,y\na,1,2\n'
seed documents '\x04id,text\n1,"two\nlines"\n'
seed json '\x05{"start":"a","relation":"R","end":"b"}\n'
seed conceptnet '\x06/a/x\t/r/IsA\t/c/en/a/n\t/c/en/b\t{"weight":1}\n'
seed ntriples '\x07<urn:a> <urn:p> "x"@en .\n'
seed turtle '\x08@prefix a: <urn:> . a:a a:p [ a:q (1 2) ] .\n'
seed wordnet '\x0900000000 05 n 01 dog 0 001 @ 00000000 n 0000 | gloss\n'
seed mtx '\x0a%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n'
seed ldac '\x0c2 0:1 3:2\n'
seed uci '\x0d1\n2\n1\n1 2 3\n'
seed edges '\x0fprotein1 protein2 combined_score\na b 1\n'
seed neo4j '\x10:START_ID(A),:END_ID(B),:TYPE\n1,1,R\n'
seed obo '\x11[Term]\nid: A:1\nname: a\nrelationship: r A:2 {x="1"} ! b\n'
seed gaf '\x12D\t1\tg\tNOT|enables\tG:1\tr\te\t\tF\n'
seed rdfxml '\x13<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Bag r:ID="a"/></r:RDF>'
seed sparql '\x14{"head":{"vars":["s","p","o"]},"results":{"bindings":[{"s":{"value":"a"}}]}}'
seed links '\x15one,two,match\na,b,yes\na,c,0\n'
cd build-fuzz
./readers -max_total_time="${1:-600}" -max_len=2000 -timeout=20 corpus
