# Prints each place where $actual lacks something that $sample has. It may have more.

# Of prose, and of what differs from run to run, only the type is held.
def varies: IN("summary", "remedy", "evidence", "text", "entry", "error", "drain", "doubt", "launch",
    "version", "job", "job_id", "ticket", "pid", "started", "time", "age", "still", "secret", "port", "tested",
    "source", "function", "library", "pmix_library", "device", "program", "file", "slurm_conf",
    "latency_us", "bandwidth_mb_s", "provider", "settled", "sampling", "dumped_core",
    "providers", "transports");

def gaps($sample; $actual; $path; $loose):
    if ($sample | type) != ($actual | type) then
        "\($path): was \($sample | tojson), is \($actual | tojson)"
    elif $path | endswith(".builds") then empty # keyed by this machine's program names
    elif ($sample | type) == "object" then
        $sample | keys[] as $key
        | gaps($sample[$key]; $actual[$key]; "\($path).\($key)"; $loose or ($key | varies or . == "topology"))
    elif ($sample | type) == "array" then
        if $loose then empty else
            $sample[] as $item
            | [$actual[] | [gaps($item; .; "\($path)[]"; false)]]
            | (min_by(length) // ["\($path): lacks \($item | tojson)"])[]
        end
    elif $loose or $sample == $actual then empty
    else "\($path): was \($sample | tojson), is \($actual | tojson)"
    end;

gaps($sample; $actual; ""; false)
