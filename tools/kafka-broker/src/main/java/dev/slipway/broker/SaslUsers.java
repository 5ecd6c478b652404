package dev.slipway.broker;

import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.PatternType.LITERAL;
import static org.apache.kafka.common.resource.PatternType.PREFIXED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;

/**
 * The users of the Kafka of {@code slipway up}, and what each may do. The password of a user is in
 * the variable {@code PASSWORD_USER}. With SASL PLAIN the data holds none, so any folder opens.
 */
final class SaslUsers {
  private static final String SERVICES = "slipway";
  private static final String PUBLISHER = "publisher";
  private static final String READER = "reader";

  private SaslUsers() {}

  /** Requires SASL on both listeners. The controller takes only the node's own login. */
  static void require(Properties settings) {
    settings.put(
        "listener.security.protocol.map", "CLIENTS:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    settings.put("sasl.mechanism.controller.protocol", "PLAIN");
    settings.put("listener.name.clients.plain.sasl.jaas.config", jaas(SERVICES, PUBLISHER, READER));
    settings.put("listener.name.controller.plain.sasl.jaas.config", jaas(SERVICES));
    settings.put("authorizer.class.name", StandardAuthorizer.class.getName());
    settings.put("super.users", "User:" + SERVICES);
  }

  /** An ACL that exists is left as it is. deploy/compose/kafka-acls.sh grants the same. */
  static void grant(String address, String prefix) throws ExecutionException, InterruptedException {
    List<AclBinding> acls =
        List.of(
            allow(PUBLISHER, WRITE, TOPIC, LITERAL, prefix + "spec"),
            // With the dot, since the replies' topic also begins with "spec".
            allow(PUBLISHER, WRITE, TOPIC, PREFIXED, prefix + "spec."),
            allow(PUBLISHER, READ, TOPIC, LITERAL, prefix + "spec-replies"),
            allow(PUBLISHER, READ, GROUP, PREFIXED, PUBLISHER + "."),
            allow(PUBLISHER, WRITE, TRANSACTIONAL_ID, PREFIXED, PUBLISHER + "."),
            allow(READER, READ, TOPIC, LITERAL, prefix + "desired-state"),
            allow(READER, READ, TOPIC, LITERAL, prefix + "status"),
            allow(READER, READ, TOPIC, LITERAL, prefix + "apply-results"),
            allow(READER, READ, GROUP, PREFIXED, READER + "."));
    Map<String, Object> client =
        Map.ofEntries(
            Map.entry("bootstrap.servers", address),
            Map.entry("security.protocol", "SASL_PLAINTEXT"),
            Map.entry("sasl.mechanism", "PLAIN"),
            Map.entry("sasl.jaas.config", jaas()));
    try (Admin admin = Admin.create(client)) {
      admin.createAcls(acls).all().get();
    }
  }

  /** A JAAS entry that signs in as the services' user, and accepts the given users. */
  private static String jaas(String... admitted) {
    StringBuilder entry = new StringBuilder(PlainLoginModule.class.getName());
    entry.append(
        " required username=\"%s\" password=\"%s\"".formatted(SERVICES, password(SERVICES)));
    for (String user : admitted) {
      entry.append(" user_%s=\"%s\"".formatted(user, password(user)));
    }
    return entry + ";";
  }

  private static String password(String user) {
    String variable = "PASSWORD_" + user.toUpperCase(Locale.ROOT);
    String password = System.getenv().getOrDefault(variable, "");
    if (password.isEmpty()) {
      throw new IllegalArgumentException(variable + " is not set");
    }
    return password;
  }

  private static AclBinding allow(
      String user, AclOperation operation, ResourceType type, PatternType pattern, String name) {
    return new AclBinding(
        new ResourcePattern(type, name, pattern),
        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }
}
