#include "lib/logs/form_patterns.h"

#define SOURCE_SUFFIX "(?:c|cc|cpp|cxx|cu|h|hh|hpp|f|for|f90|f95|f03|f08|py|pyx|jl|rs)"

const char *const FORM_PATTERNS[FORMS] = {
    [FORM_PREFIX] =
        "(?-i)^(?:"
        " *(?<who>\\d+):(?: |$)"                   /* srun -l */
        "|\\[(?:rank|default)?(?<who>\\d+)\\]:? ?" /* PyTorch, mpiexec -l, PETSc */
        "|\\[[\\w.@-]+,(?<who>\\d+)\\](?:\\[[^\\]]+\\])?<std\\w+>: ?" /* mpirun's tags */
        "|\\[(?!\\w+\\." SOURCE_SUFFIX
        ":)(?<who>[a-z][\\w.-]*:\\d+)(?::[\\d :]+)?\\] ?"                       /* [host:pid] */
        "|\\((?<who>[\\w., ]+ (?:pid|ip)=[\\d.]+)[^)]*\\) ?"                    /* Ray */
        "|(?!python)(?<who>[a-z][\\w.-]*\\d|\\d+\\.\\d+\\.\\d+\\.\\d+):(?: |$)" /* pdsh */
        "|\\[?\\d{4}[-/]\\d\\d[-/]\\d\\d[T "
        "]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-][\\d:]+)?\\]?:?\\s"
        "|\\[\\d{10}\\.\\d+\\] +|(?:\\w{3} )?\\w{3} +\\d+ \\d\\d:\\d\\d:\\d\\d(?: \\d{4})?:? "
        "|\\[?(?<level>[IWEF])(?:\\d{3,4} [\\d:.]+ +(?:\\d+ +)?| )\\S+:\\d+\\] ?" /* glog */
        "|(?<level>ERROR|WARNING|INFO) \\d\\d-\\d\\d [\\d:.]+ \\S+:\\d+\\] ?"
        "|PETSC (?<level>ERROR): ?)",
    [FORM_FENCE] = "([-=*%#!~_+<>@])(?: ?\\1){7}",
    [FORM_FRAME] =
        "(?-i)^\\s*(?:File \"[^\"]+\", line \\d+|\\[Previous line repeated" /* Python */
        "|(?:frame )?#\\d+:?\\s|at \\S+:\\d+$"         /* gfortran, gdb, PETSc, c10 */
        "|\\[ ?\\d+\\] [/\\w]|@ +\\S+"                 /* Open MPI, Julia, glog */
        "|Image +PC +Routine|\\S+ +[0-9A-F]{16} +\\S+" /* Intel Fortran */
        "|(?:\\d+#? +)?0x[0-9a-f]{6,} |[0-9a-f]{8,}-[0-9a-f]{8,} [r-])" /* UCX, memory maps */
        "|\\[0x[0-9a-f]+\\]\\s*$|\\+ ?0x[0-9a-f]+\\)|^\\s*\\w+::[\\w:<>~]+\\(\\)$", /* backtrace(3)
                                                                                     */
    [FORM_FILLER] =
        "^\\W*(?:Traceback \\(most recent|During handling of the|The above exception was"
        "|(?:stack ?(?:back)?|back)trace\\b.{0,40}$|Exception raised from|Obtained \\d+ stack"
        "|(?:stopping|exiting|aborting|terminating|bye)\\W*$|error termination"
        "|(?:for|to get) (?:more|further) (?:info|detail|help)|(?:see|website at) https?:"
        "|https?://\\S+\\s*$|please (?:report|contact|submit|file)|for debugging"
        "|Note: The following floating|reported by process|on communicator|and potentially your"
        "|Signal code:|Failing at address|Process received signal|Associated errno"
        "|Petsc (?:Release|Development)|Configure options|\\S+ (?:with \\d.*)?on an? \\S* named"
        "|It appears a new error|The (?:first|second) error was|PetscCall\\(The|Above is the trace"
        "|Failures:$|<NO_OTHER|Root Cause \\(first|(?:time|host|rank|exitcode|error_file) +: "
        "|traceback : To enable|\\S+ FAILED$|In addition: Warning"
        "|ALL ERRORS in the PETSc|CUDA kernel errors might|Compile with .TORCH)"
        "|^\\++ |^\\W*[\\^~]{3,}|\\bNCCL INFO\\b|libfabric:\\d+:|(?-i:(?<![/\\w])DEBUG(?![/\\w.]))",
    [FORM_WARNING] =
        "(?-i)^(?!.*\\b(?:NCCL WARN|ERROR|FATAL)\\b).{0,100}\\bWARN(?:ING)?S?\\b"
        "|^\\W*(?:\\S+ ){0,2}(?i:warn(?:ing)?\\b|note:|hint:)|Warning:"
        "|, (?:continuing|skipp(?:ed|ing)|ignor(?:ed|ing)|retrying)(?: anyway| it)?\\W*$",
    [FORM_FATAL] =
        "(?-i)\\b(?<!NON-|NON )FATAL\\b|(?i:(?<!non-|non |not a )\\bfatal(?: \\w+)? error)"
        "|terminate called|what\\(\\): |terminating (?:with|due to) uncaught|\\bpanicked at"
        "|Fortran runtime error|forrtl: severe|^\\s*(?:ERROR )?STOP "
        "+(?!0\\s*$)(?i:(?=.*(?:not|fail|error|abnormal))"
        "|(?!.*(?:normal|success|converged|done|finished|complete|\\bend)))\\S|^\\s*ERROR STOP"
        "|^panic: |^Exception in thread \""
        "|(?i:\\bassert(?:ion)?\\b.*\\bfail|failed assertion)|Check failed|\\bABORT(?:ED|ING)?\\b"
        "|\\*\\*\\* An error occurred in|\\bMPI_ERR_[A-Z]|--> Returned "
        "|-- Error Message --|\\bCRITICAL(?: ERROR| *[:|\\]-])"
        "|^(?:\\*\\*\\* Error in .*)?(?:free|malloc|realloc|munmap_chunk)\\(\\): |double free or "
        "corr"
        "|^corrupted (?:size|double)|\\*\\*\\* (?:stack smashing|buffer overflow)|ERROR: "
        "\\w+Sanitizer"
        "|^(?:[a-z_]\\w*\\.)*[A-Z]\\w*(?:Error|Exception)(?::|$)|^ERROR: \\w+Error",
    [FORM_ERROR] =
        "(?-i)(?<![\\w-])(?<!no |No |NO )(?:ERROR|FAIL(?:ED|URE)?)\\b(?! *[=:]? *[-+]?\\d*\\.\\d)"
        "|(?i:(?:^\\W*|[:\\])\\d] +|^\\W*\\S+ )error\\b(?:\\s*$|\\s*[:!](?! *[-+]?\\d*\\.\\d)| "
        "*[(#]\\w"
        "| (?:in|on|at|from|while|when|during|occurred|detected|code|\\w+ing)\\b))"
        "|(?i:\\b(?:an?|internal|input|user|syntax|unrecoverable) error\\b|\\baborting\\b|\\bfatal "
        "?:)"
        "|^Inconsistency in [\\w ]+:\\s*$"
        "|\\w(?:Error|Exception): |::(?:Abort|Error)\\b|NCCL WARN|\\berr(?:or)?=[A-Za-z]"
        "|^\\S+: (?:line \\d+: |(?:unrecognized|invalid|unknown) option)|: command not found",
    [FORM_HINT] =
        "(?<![a-z_-])(?:errors?\\b(?![\\w ]{0,12}[=:] *[-+]?\\d*\\.\\d)|fail(?:s|ed|ure)?\\b|abort"
        "|can ?not\\b|can't|could(?: not|n't)|unable to|denied|no such|invalid|illegal"
        "|not (?:be )?(?:found|permitted|allowed|supported|implemented|enough|converge|defined"
        "|present|achieved|valid|exist)"
        "|(?:does|did|do)(?: not|n't) \\w+|unknown|unrecogni|unsupported|unexpected|undefined"
        "|missing|mismatch|inconsisten|incompatible|insufficient|exceed|too (?:small|large|many"
        "|few|big|long|short)|must (?:be|have|not)|out of (?:range|bounds|memory)|timed out"
        "|exception|corrupt|diverge|blow(?:s|n|ing)?[ -]up|wrong|nan\\b|stopp(?:ed|ing))",
    [FORM_LABEL] =
        "^\\W*(?:[\\w./-]+:\\s+)?error(?:\\s*[:(!]|\\s*$| (?:in|on|while) )|^\\S+: line \\d+: "
        "|^\\W*(?:[\\w./-]+: )?fatal:|^\\S+: (?:unrecognized|invalid|unknown) option",
    [FORM_RESULT] =
        "error\\b[^:=]{0,30}(?:[=:]| of| is) *[-+]?(?:\\d*\\.\\d|\\d+e[-+]?\\d|0\\s*$)|=ERROR\\b"
        "|\\b(?:errors?|failed|failures?|error summary)\\W+0\\b(?![.x:])\\W*(?:errors|$)|standard "
        "error",
    [FORM_COLUMNS] =
        "^(?=.*\\berrors?\\b)[\\s#|]*+(?:(?<cell>[a-z(][^\\s:|]*+(?: [a-z(][^\\s:|]*+)?)"
        "(?:\\s*+\\|\\s*+|\\s{2,}+|\\t)){3,}(?&cell)[\\s|]*$",
    [FORM_OWN] = "(?-i)mpi-diag: (?<severity>error|warning|fixed) \\[(?<id>[a-z0-9-]+)\\] "
                 "(?:(?<node>\\w[\\w.,\\[\\]-]*): )?(?<summary>.*)",
    [FORM_PYTHON_FRAME] = "(?-i)^\\s*File \"(?<file>[^\"]+)\", line (?<line>\\d+)",
    [FORM_EXCEPTION] = "(?-i)^(?:[\\w<>]+\\.)*[A-Za-z_]\\w*(?::(?: |$)|$)",
    [FORM_WHAT] = "^\\s*what\\(\\):",
    [FORM_IGNORED] = "Exception ignored (?:in|on)|^-+ Logging error -+|Error in atexit",
    [FORM_STACK_ENTRY] = "(?-i)^\\w+ ?\\(\\d+\\)\\.*:(?:$| +(?<words>\\S)?)",
    [FORM_SOURCE] =
        "At line (?<line>\\d+) of file (?<file>[^\\s,]+)"
        "|(?<file>[\\w./+-]+\\." SOURCE_SUFFIX ")(?::|[\\s,(]+(?:at )?line:? *|\\()(?<line>\\d+)"
        "|(?-i)[0-9A-F]{16} +\\S+ +(?<line>\\d+) +(?<file>\\S+)",
    [FORM_SOURCE_HEADING] = "^At line \\d+ of file ",
    [FORM_LIBRARY_FILE] = "-packages/|/lib/python|^<|^/usr/|^\\.\\./|sysdeps/"
                          "|libgfortran|\\.p(?:yx|xi)$|^\\./\\w+\\.jl|/julia/",
    [FORM_FOREIGN] =
        "(?-i)^\\W*(?:srun|sbatch|salloc|slurmstepd|mpirun|mpiexec|orterun|prterun)\\b"
        "|\\b(?:ORTE|PRTE|PMIX|OPAL|UCX|NCCL|HYD\\w+|Open "
        "MPI|MPI_ERR_\\w+)\\b|/mpid/|_ucx\\.c|mpispawn|pmixp_"
        "|--> Returned |\\w\\.c:\\d+ +(?:Assertion|Fatal)"
        "|rror (?:occurred )?in (?:P?MPI|internal)_|^\\w+ ?\\(\\d+\\)\\.*: |^\\S+: line \\d+: "
        "|(?:free|malloc|realloc|munmap_chunk)\\(\\): |double free|^corrupted ",
    [FORM_STOPS_ITSELF] =
        "(?-i)^\\s*(?:ERROR )?STOP\\b|(?i:\\bassert|\\babort)|^[\\w.]+(?:Error|Exception)\\b",
    [FORM_CONTENT] =
        "(?<![\\w./-])(?!(?:errors?|fatal|critical|severe|abort\\w*|called|from|file|line|the"
        "|routine|function|message|proc|process|rank|task|occurred|has|program|source|code|after"
        "|what|terminate|throwing|instance|std|exception|following|detected|found|stack)\\b)"
        "[a-z]{3,}(?![\\w/]|\\.\\w)",
    [FORM_FINISHED] =
        "^(?!.*\\b(?:not|error|fail\\w*|abort\\w*|abnormal\\w*|shutdown|server)\\b).*"
        "(?:\\b(?:run|simulation|calculation|program|training)\\b.{0,12}\\b(?:done|finished"
        "|completed?|ended)\\b|normal termination|terminated normally\\W*$|total wall ?time"
        "|\\b(?:finished|completed|ended) (?:success|normal)|(?-i:JOB DONE)|State\\W+COMPLETED"
        "|successful termination)",
};
