package dev.slipway.simulator.apid;

import static java.util.Objects.requireNonNull;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Checks the caller's role, and notes which nodes the call is addressed to. */
record RoleInterceptor(boolean maintenance) implements ServerInterceptor {
  /**
   * The nodes that a call names; none means the one that was dialled.
   *
   * @param merged whether errors travel inside the reply, as they do for the {@code nodes} header
   */
  record Targets(List<String> nodes, boolean merged) {}

  static final Context.Key<Targets> TARGETS = Context.key("addressees");

  private static final Metadata.Key<String> NODE =
      Metadata.Key.of("node", Metadata.ASCII_STRING_MARSHALLER);
  private static final Metadata.Key<String> NODES =
      Metadata.Key.of("nodes", Metadata.ASCII_STRING_MARSHALLER);
  private static final Map<String, Set<String>> ROLES_BESIDE_ADMIN =
      Map.of(
          "Version",
          Set.of("os:operator", "os:reader"),
          "ServiceList",
          Set.of("os:operator", "os:reader"),
          "EtcdMemberList",
          Set.of("os:operator", "os:reader", "os:etcd:backup"),
          "EtcdSnapshot",
          Set.of("os:operator", "os:etcd:backup"),
          "ImagePull",
          Set.of("os:operator"),
          "Pull",
          Set.of("os:operator"),
          "Reboot",
          Set.of("os:operator"));

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    String method = String.valueOf(call.getMethodDescriptor().getBareMethodName());
    if (maintenance && !method.equals("ApplyConfiguration")) {
      return refuse(
          call, Status.UNIMPLEMENTED.withDescription("API is not implemented in maintenance mode"));
    }
    Set<String> allowed = ROLES_BESIDE_ADMIN.getOrDefault(method, Set.of());
    if (!maintenance
        && roles(call).noneMatch(role -> role.equals("os:admin") || allowed.contains(role))) {
      return refuse(call, Status.PERMISSION_DENIED.withDescription("not authorized"));
    }
    Targets targets = maintenance ? new Targets(List.of(), false) : targets(headers);
    return Contexts.interceptCall(
        Context.current().withValue(TARGETS, targets), call, headers, next);
  }

  private static Targets targets(Metadata headers) {
    Iterable<String> many = headers.getAll(NODES);
    if (many == null) {
      return new Targets(Stream.ofNullable(headers.get(NODE)).toList(), false);
    }
    List<String> nodes = new ArrayList<>();
    many.forEach(nodes::add);
    return new Targets(nodes, true);
  }

  private static Stream<String> roles(ServerCall<?, ?> call) {
    try {
      SSLSession session =
          requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
      X509Certificate certificate = (X509Certificate) session.getPeerCertificates()[0];
      // Go puts several organizations into one set, and Java into one each.
      return Stream.of(
              X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded()).getRDNs())
          .flatMap(part -> Stream.of(part.getTypesAndValues()))
          .filter(attribute -> attribute.getType().equals(BCStyle.O))
          .map(attribute -> attribute.getValue().toString());
    } catch (SSLPeerUnverifiedException e) {
      return Stream.empty();
    }
  }

  private static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, Status status) {
    call.close(status, new Metadata());
    return new ServerCall.Listener<>() {};
  }
}
