/* The survey as text with a heat map, or as JSON. */
#include "lib/ping/survey.h"

#include "cli/command.h"
#include "lib/health/judge.h"

#include <unistd.h>

enum { MAP_SIDE = 32 };

/* From the best to the worst. A cell of several pairs shows its worst. */
static const struct shade {
    const char *mark;
    int colour;
    double least_share;
} shades[] = {{" ", 0, 0}, {"#", 32, 0.7}, {"+", 33, 0.4}, {"-", 35, 0}, {"X", 31, 0}};

static size_t shade_of(const struct survey_pair *pair, double typical)
{
    size_t shade = 1;
    while (pair->reached && pair->bandwidth < shades[shade].least_share * typical)
        shade++;
    return pair->reached ? shade : COUNT_OF(shades) - 1;
}

static void print_map(const struct survey *survey, double typical)
{
    size_t cells[MAP_SIDE][MAP_SIDE] = {0};
    size_t group = (survey->nodes.count + MAP_SIDE - 1) / MAP_SIDE;
    size_t side = (survey->nodes.count + group - 1) / group;
    EACH_IN (pair, &survey->pairs) {
        size_t row = pair->first / group;
        size_t column = pair->second / group;
        if (shade_of(pair, typical) > cells[row][column])
            cells[row][column] = cells[column][row] = shade_of(pair, typical);
    }
    for (size_t row = 0; row < side; row++) {
        printf("%12s%s |", survey->nodes.items[row * group].name, group > 1 ? "..." : "");
        for (size_t column = 0; column < side; column++) {
            const struct shade *shade = &shades[cells[row][column]];
            if (isatty(STDOUT_FILENO))
                printf(" \033[%dm%s\033[0m", shade->colour, shade->mark);
            else
                printf(" %s", shade->mark);
        }
        puts(" |");
    }
    puts("Bandwidth against the typical: # 70% or more, + 40% or more, - less, X unreachable");
}

static void put_pairs(json_object *pairs, const struct survey *survey)
{
    EACH_IN (pair, &survey->pairs) {
        json_object *item = push_object(pairs);
        put_text(item, "from", survey->nodes.items[pair->first].name);
        put_text(item, "to", survey->nodes.items[pair->second].name);
        put_text(item, "adapter", survey->adapter);
        put_flag(item, "reached", pair->reached);
        if (pair->reached) {
            put_real(item, "latency_us", pair->latency);
            put_real(item, "bandwidth_mb_s", pair->bandwidth);
        }
    }
}

/* The rail that has the most nodes. */
static const struct survey *widest(const struct surveys *surveys)
{
    static const struct survey none;
    const struct survey *found = &none;
    EACH_IN (survey, surveys)
        if (survey->nodes.count > found->nodes.count)
            found = survey;
    return found;
}

static void print_json(const struct surveys *surveys, const struct findings *findings)
{
    AUTO_JSON json_object *report = report_new(findings);
    const struct survey *main_rail = widest(surveys);
    put_text(report, "verdict", health_verdict_name(health_verdict_of(findings)));
    put_text(report, "provider", survey_provider(main_rail));
    put_number(report, "node_count", (int64_t)main_rail->nodes.count);
    put_number(report, "rounds", main_rail->rounds);
    put_flag(report, "only_tcp", surveys->only_tcp);
    json_object *adapters = put_array(report, "adapters");
    json_object *pairs = put_array(report, "pairs");
    EACH_IN (survey, surveys) {
        json_object *item = push_object(adapters);
        put_text(item, "name", survey->adapter);
        put_text(item, "provider", survey_provider(survey));
        put_number(item, "node_count", (int64_t)survey->nodes.count);
        put_pairs(pairs, survey);
    }
    puts(object_pretty(report));
}

static void print_survey(const struct survey *survey, const char *opening)
{
    struct survey_pair typical = survey_typical(survey);
    const char *provider = survey_provider(survey);
    bool is_named = provider && survey->adapter;
    say("%s: %zu nodes, %zu pairs in %d rounds, over %s%s%s", opening, survey->nodes.count,
        survey->pairs.count, survey->rounds, provider ? provider : "nothing",
        is_named ? " on " : "", is_named ? survey->adapter : "");
    if (typical.reached) {
        say("typical: %.1f us one way, %.0f MB/s", typical.latency, typical.bandwidth);
        print_map(survey, typical.bandwidth);
    }
}

void surveys_print(const struct surveys *surveys, const struct findings *findings, bool as_json)
{
    if (as_json) {
        print_json(surveys, findings);
        return;
    }
    print_survey(widest(surveys), health_verdict_name(health_verdict_of(findings)));
    EACH_IN (survey, surveys)
        if (survey != widest(surveys))
            print_survey(survey, "and");
    if (surveys->only_tcp)
        say("Only TCP was tested, and no fabric adapter.");
    findings_print(stdout, findings, (struct render_style){.info = true, .evidence = true});
}
