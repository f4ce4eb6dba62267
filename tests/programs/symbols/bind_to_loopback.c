// Preloaded into debuginfod, which listens on every address and has no option against it.
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
int bind(int socket, __CONST_SOCKADDR_ARG any, socklen_t size) {
  if (any.__sockaddr__->sa_family == AF_INET) {
    struct sockaddr_in address = *any.__sockaddr_in__;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, socket, &address, sizeof address);
  }
  if (any.__sockaddr__->sa_family == AF_INET6) {
    struct sockaddr_in6 address = *any.__sockaddr_in6__;
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.sin6_addr);
    return (int)syscall(SYS_bind, socket, &address, sizeof address);
  }
  return (int)syscall(SYS_bind, socket, any.__sockaddr__, size);
}
