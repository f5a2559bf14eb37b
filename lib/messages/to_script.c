#include "lib/messages/to_script.h"

#include "lib/messages/agent_socket.h"
#include "lib/util/deadline.h"

#include <string.h>
#include <unistd.h>

DEFINE_MESSAGE(script_news, SCRIPT_NEWS, MEMBER_OF(script_news, failure, rank_failure_type),
               MEMBER_OF(script_news, verdict, FINDINGS_TYPE), MEMBER(script_news, step),
               MEMBER(script_news, shown_in), MEMBER(script_news, outputs),
               MEMBER_OF(script_news, ends, task_ends_type), MEMBER(script_news, cpu_ms),
               MEMBER(script_news, has_mpi), MEMBER(script_news, has_ended),
               MEMBER(script_news, has_asked));

/* It can be guessed, so that no variable has to name it. Both sides check who the other is. */
static char *script_socket_name(uid_t user, uint32_t job)
{
    return text_format("mpi-diag/%u/%u", user, job);
}

bool script_tell(uid_t user, uint32_t job, const struct script_news *news, int wait_ms)
{
    AUTO_FREE char *name = script_socket_name(user, job);
    AUTO_CLOSE int link = agent_socket_connect(name, user);
    AUTO_JSON json_object *json = script_news_write(news);
    const char *text = object_line(json);
    int64_t deadline = deadline_in(wait_ms);
    AUTO_FREE char *answer = link >= 0 && flat_send(link, text, strlen(text), deadline)
                                 ? flat_receive(link, &(size_t){0}, deadline)
                                 : NULL;
    return answer != NULL;
}

int script_listen(uint32_t job)
{
    AUTO_FREE char *name = script_socket_name(getuid(), job);
    return agent_socket_listen(name);
}

bool script_listens(uint32_t job)
{
    AUTO_FREE char *name = script_socket_name(getuid(), job);
    AUTO_CLOSE int link = agent_socket_connect(name, getuid());
    return link >= 0;
}
