#!/usr/bin/env bash
# starspec-tune as a user runs it. Each case_ function is a test case, reported in cmocka's manner.
# shellcheck disable=SC2016,SC2317 # the single-quoted scripts are for the programs under test; cases are called by name
set -u

programs=$PWD/tests/tune
tool=$PWD/tools/starspec-tune
unset "${!STARPU_CUDA_@}" STARPU_NWORKER_PER_CUDA STARPU_SCHED XDG_CACHE_HOME HWLOC_COMPONENTS
export STARPU_NCUDA=0 STARPU_NCPU=1
only_the_default=(--vary STARPU_SCHED=lws)

# tune STATUS ARGUMENT...: runs the tool, with its output in the files out and err, and checks its exit status.
tune() {
	local status=0
	"$tool" "${@:2}" >out 2>err || status=$?
	((status == $1))
}
has() { grep -qE -- "$2" "$1"; }
holds() { jq --exit-status "$@" out >/dev/null; }
needs() { hash "$@" 2>/dev/null || exit 77; }
is_gone() {
	local attempt
	for ((attempt = 0; attempt < 100; attempt++)); do
		[[ $(cut -d' ' -f3 "/proc/$(<"$1")/stat" 2>/dev/null) =~ ^Z?$ ]] && return
		sleep 0.05
	done
	false
}

case_help_and_version() {
	tune 0
	has out '^Examples:'
	tune 0 --version
	has out '^starspec-tune [0-9.]+$'
}

case_bad_usage_names_the_fault() {
	local arguments
	while read -ra arguments; do
		tune 2 "${arguments[@]}" </dev/null
		has err "${arguments[0]}"
		[[ ! -s out ]]
	done <<-EOF
		--budget -1 true
		--budget nan true
		--timeout 1s true
		--vary A true
		--vary A= true
		--vary A=1,,2 true
		--vary A;B=1 true
		--metric ( true
		--maximize true
		--fft 0
		--fft 8x
		--fft 99999999999999999999
		--fft 2x2x2x2x2x2x2x2
		--fft 8 true
		--type c256 --fft 8
		--batch 0 --fft 8
		--batch 2 true
		--json --env true
		--plot missing/chart.svg true
		--plot . true
		--unknown
	EOF
}

case_finds_the_noisy_optimum() {
	# The thread mode is given, since with no GPU it is not searched together with the workers.
	export STARPU_CUDA_THREAD_PER_WORKER=1
	tune 0 --env --vary STARPU_NWORKER_PER_CUDA=2,4,8 --metric 'step: ([0-9.]+) ms' -- "$programs/stand-in" runs
	diff - out <<-EOF
		export STARPU_NCPU=1
		export STARPU_SCHED=eager
		export STARPU_NWORKER_PER_CUDA=4
	EOF
	has err 'no GPU'
	has err ' 2\.[3-6].x as fast as the default\. The gain held in 3 fresh runs'
}

case_table_marks_the_choice() {
	tune 0 --metric '[0-9]+' -- sh -c 'if [ "$STARPU_SCHED" = dmdas ]; then echo 5; else echo 20; fi'
	has out 'median +spread +runs +speed-up$'
	has out '^\* 1 +dmdas +5 +0\.0% +[0-9] +4\.00x$'
	has out '^  1 +lws +20 .* 1\.00x  \(default\)$'
	has out '^Use STARPU_SCHED=dmdas: 4\.00x'
	[[ $(<err) != *$'\r'* ]]
}

case_a_rate_is_maximized() {
	needs jq xmllint
	local rates='case $STARPU_SCHED in dmdas) echo 5 ;; eager) echo 80 ;; *) echo 20 ;; esac'
	tune 0 --maximize --metric '[0-9]+' --plot chart.svg -- sh -c "$rates"
	has out '^\* 1 +eager +80 .* 4\.00x$'
	has out 'higher is better'
	has out '^Use STARPU_SCHED=eager: 4\.00x'
	xmllint --noout chart.svg
	has chart.svg '>speed-up<'
	tune 0 --json --maximize --metric '[0-9]+' -- sh -c "$rates"
	holds '.better == "higher" and .settings[0].median == 80 and .trials[0].value == 20'
}

case_a_faster_row_says_why_it_lost() {
	tune 0 --metric '[0-9]+' -- sh -c 'if [ "$STARPU_SCHED" = eager ]; then echo 990; else echo 1000; fi'
	has out 'eager +990 .*\(ties with \*\)$'
	has out '^Keep the default'
}

case_wall_time_is_the_last_resort() {
	needs jq
	tune 0 --json "${only_the_default[@]}" -- sleep 0.05
	holds '.figure == "wall time" and all(.trials[]; .value >= 0.05 and .value == .wall_seconds)'
}

case_a_marked_region_is_timed() {
	needs jq
	tune 0 --json "${only_the_default[@]}" -- "$programs/marked"
	holds '.figure == "marked region" and all(.trials[]; .value >= 0.002 and .value < .wall_seconds - 0.05)'
}

case_the_users_models_stay_untouched() {
	export XDG_CACHE_HOME=$PWD/cache STARPU_CALIBRATE=1
	mkdir -p cache/other && echo kept >cache/other/file
	"$programs/marked"
	cp -a cache before
	tune 0 "${only_the_default[@]}" -- sh -c 'grep kept "$XDG_CACHE_HOME/other/file" && "$0"' "$programs/marked"
	diff -r before cache
}

case_each_setting_has_its_own_models() {
	mkdir tmp
	TMPDIR=tmp tune 0 --metric 1 -- sh -c 'test -d "$STARPU_PERF_MODEL_DIR/bus" &&
		echo "${STARPU_SCHED-lws} $STARPU_PERF_MODEL_DIR" >>seen && echo 1'
	[[ $(sort -u seen | wc -l) == 3 && $(cut -d' ' -f2- seen | sort -u | wc -l) == 3 ]]
	rmdir tmp
}

case_crashes_and_hangs_are_reported() {
	tune 0 --timeout 1 --metric 1 -- sh -c 'case $STARPU_SCHED in
		eager) echo last words >&2; ulimit -c 0; kill -ABRT $$ ;;
		dmdas) sleep 100 & echo $! >sleeper; echo stuck here; wait ;;
		esac; echo 1'
	has err 'sched=eager.*signal 6'
	has err '\| last words'
	has err 'sched=dmdas.*timed out'
	has err '\| stuck here'
	has out '^Keep the default'
	is_gone sleeper
}

case_a_failing_default_leaves_the_rest() {
	tune 0 --vary SIZE=1,2 "${only_the_default[@]}" --metric '[0-9]+' -- sh -c 'echo $((100 / ${SIZE:?}))'
	has out '^Use SIZE=2: the default failed'
}

case_no_success_is_an_error() {
	echo precious >chart.svg
	tune 1 --env --plot chart.svg -- false
	[[ ! -s out && $(<chart.svg) == precious ]]
	tune 1 -- ./absent
	has err 'absent.*No such file'
	tune 1 --metric 'time (.*)' -- echo time 0
	has err "captured '0'"
	tune 1 --metric 'time (.*)' -- echo nothing
	has err 'no line of its output matches'
	tune 1 --budget 0.2 -- sleep 100
	has err 'raise --budget'
}

case_fewer_workers_than_asked_cannot_win() {
	needs jq
	export HWLOC_SYNTHETIC='core:2 pu:1' STARPU_HOME=$PWD
	tune 0 --json "${only_the_default[@]}" --vary STARPU_NCPU=2,3 --metric '[0-9]+' \
		-- sh -c 'printf "cpu_workers 1\ncuda_workers 0\n" >>"$STARSPEC_TUNE_FILE"; echo $((10 / STARPU_NCPU))'
	holds '.choice.STARPU_NCPU == "1" and any(.trials[]; .outcome == "fewer-workers" and .cpu_workers == 1)'
	# Three workers outnumber the cores, and are not even tried.
	holds '.cores == 2 and all(.trials[]; .setting.STARPU_NCPU != "3")'
}

case_a_probe_counts_the_workers_of_other_programs() {
	needs jq
	tune 0 --json "${only_the_default[@]}" --vary STARPU_NCUDA=64 --metric '[0-9]+' -- sh -c 'echo $((100 - STARPU_NCUDA))'
	holds '.choice.STARPU_NCUDA == "0" and any(.trials[]; .outcome == "fewer-workers" and .cuda_workers < 64)'
}

case_interrupt_ends_the_children_and_reports() {
	local status=0
	mkfifo started
	env --default-signal=INT "$tool" --metric 1 -- sh -c 'if [ "$STARPU_SCHED" = dmdas ]; then
		sleep 100 & echo $! >started; wait; fi; echo 1' >out 2>err &
	timeout 60 cat started >sleeper
	kill -INT $!
	wait $! || status=$?
	((status == 130))
	has err interrupted
	has out eager
	is_gone sleeper
}

case_text_stays_text() {
	needs jq xmllint
	local name=$'./<b>&"$(a)\' \\ \303\251' argument=$'* `b` ;\n\t</text>' value=$'it\'s $(c) <&>'
	printf '#!/bin/sh\nprintf "%%s|" "$@" >arguments\n[ "$X" ] && echo 1 || echo 2\n' >"$name"
	chmod +x "$name"
	tune 0 --json --plot chart.svg --vary "X=$value" --metric '[12]' -- "$name" "$argument" '' --env $'\377\001'
	[[ $(<arguments) == "$argument||--env|"$'\377\001|' ]]
	holds --arg name "$name" --arg argument "$argument" --arg value "$value" \
		'.command == [$name, $argument, "", "--env", "\ufffd\u0001"] and .choice.X == $value'
	[[ $(xmllint --xpath 'string(//*[local-name()="text"])' chart.svg) == "$name * "* ]]

	tune 0 --env --vary "X=$value" --metric '[12]' -- "$name"
	[[ $(sh -c '. ./out; printf %s "$X"') == "$value" ]]
}

case_a_figure_is_found_after_much_output() {
	tune 0 "${only_the_default[@]}" --metric 'took ([0-9]+) s' -- sh -c 'head -c 303100 /dev/zero; printf "took 123456 s"'
	has out ' 1\.235e\+05 '
}

case_progress_shows_on_a_terminal() {
	needs script
	TERM=xterm TOOL=$tool script --quiet --return --command '"$TOOL" --metric 1 -- echo 1' out >/dev/null
	has out 'trial 2, .*timing'
}

case_described_workloads_run() {
	tune 0 "${only_the_default[@]}" --fft 16x12 --batch 2
	has out 'time per task'
	tune 0 "${only_the_default[@]}" --fft 15x4 --type f32 --tasks dependent --data host
	has out '^\* 1 +lws +[0-9.]+ [um]s'
	tune 1 "${only_the_default[@]}" --fft 16 --on gpu
	has err '\| starspec-tune: .*worker'
	tune 1 "${only_the_default[@]}" --fft 2000000000x2000000000x2000000000
	has err 'exit status 1'
}

failures=0
for name in $(compgen -A function case_); do
	echo "[ RUN      ] ${name#case_}"
	folder=$(mktemp -d)
	(
		set -eE
		trap 'echo "failed at line $LINENO"; tail -n 30 out err' ERR
		cd "$folder"
		"$name"
	)
	case $? in
	0) echo "[       OK ] ${name#case_}" ;;
	77) echo "[  SKIPPED ] ${name#case_}" ;;
	*) echo "[  FAILED  ] ${name#case_}" && failures=$((failures + 1)) ;;
	esac
	rm -rf "$folder"
done
((failures == 0))
