# Messages from shell tasks. BitBake reads NUL-terminated records from a FIFO named after the task's PID.
TASK_FIFO = "${T}/fifo.${@os.getpid()}"
TASK_FIFO[vardepvalue] = ""

send_log() {
    printf '%s\0' "$*" > "${TASK_FIFO}"
}

bbplain() {
    send_log "bbplain" "$@"
}

bbnote() {
    send_log "bbnote" "$@"
}

bbwarn() {
    send_log "bbwarn" "$@"
}

bberror() {
    send_log "bberror" "$@"
}

bbfatal() {
    send_log "bbfatal" "$@"
    exit 1
}
