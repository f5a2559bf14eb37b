#include "lib/stacks/tcp_bytes.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <string.h>

static bool take_socket(json_object *bytes, struct nlmsghdr *header)
{
    struct inet_diag_msg *message = NLMSG_DATA(header);
    unsigned length = header->nlmsg_len - (unsigned)NLMSG_LENGTH(sizeof *message);
    for (struct rtattr *part = (struct rtattr *)(message + 1); RTA_OK(part, length);
         part = RTA_NEXT(part, length)) {
        struct tcp_info info = {0};
        if (part->rta_type != INET_DIAG_INFO)
            continue;
        if (RTA_PAYLOAD(part) < offsetof(struct tcp_info, tcpi_segs_out))
            return false;
        memcpy(&info, RTA_DATA(part), offsetof(struct tcp_info, tcpi_segs_out));
        AUTO_FREE char *inode = text_format("%u", message->idiag_inode);
        put_number(bytes, inode, (int64_t)(info.tcpi_bytes_acked + info.tcpi_bytes_received));
    }
    return true;
}

static bool dump(json_object *bytes, int family)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
                 {.sdiag_family = (__u8)family,
                  .sdiag_protocol = IPPROTO_TCP,
                  .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                  .idiag_states = ~0U}};
    static struct nlmsghdr replies[4096];
    AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0 || send(kernel, &request, sizeof request, 0) < 0)
        return false;
    for (ssize_t size = 0; (size = recv(kernel, replies, sizeof replies, 0)) > 0;)
        for (struct nlmsghdr *header = replies; NLMSG_OK(header, size);
             header = NLMSG_NEXT(header, size))
            if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY || !take_socket(bytes, header))
                return header->nlmsg_type == NLMSG_DONE && *(int *)NLMSG_DATA(header) == 0;
    return false;
}

json_object *tcp_bytes_by_socket(void)
{
    AUTO_JSON json_object *bytes = json_object_new_object();
    if (!dump(bytes, AF_INET))
        return NULL;
    dump(bytes, AF_INET6);
    return json_object_get(bytes);
}
