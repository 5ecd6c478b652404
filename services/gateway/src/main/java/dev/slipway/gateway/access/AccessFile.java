package dev.slipway.gateway.access;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.Default;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file that {@code SLIPWAY_ACCESS_FILE} names. */
public record AccessFile(@Nullable Oidc oidc, List<SpecTopic> topics) {
  static final AccessFile NONE = new AccessFile(null, List.of());

  /**
   * The OIDC issuer whose tokens are accepted, and the roles of its users.
   *
   * @param ca PEM, for an issuer whose certificate the system does not trust
   * @param groupsClaim a claim's name, or a JSON pointer to a nested one
   * @param clientId the gateway's name at the issuer; left out, the audience
   * @param scopes what a sign-in asks for beside {@code openid}
   * @param sessionTtl how long a sign-in lasts
   */
  public record Oidc(
      String issuer,
      String audience,
      @Nullable String ca,
      @Default("\"sub\"") String userClaim,
      @Default("\"groups\"") String groupsClaim,
      @Nullable String clientId,
      List<String> scopes,
      @Default("\"12h\"") Duration sessionTtl,
      List<Binding> bindings) {
    private static final Duration LONGEST_SESSION = Duration.ofDays(7);
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

    public List<Grant> grantsOf(String user, Collection<String> groups) {
      return bindings.stream()
          .filter(
              binding ->
                  binding.users().contains(user)
                      || binding.groups().stream().anyMatch(groups::contains))
          .map(binding -> new Grant(binding.role(), binding.namespaces()))
          .toList();
    }

    /** Signing keys must come over TLS or loopback: a forged key could sign in as anyone. */
    public static boolean isSafeForKeys(String url) {
      try {
        URI parsed = URI.create(url);
        return parsed.getHost() != null
            && ("https".equals(parsed.getScheme())
                || ("http".equals(parsed.getScheme())
                    && LOOPBACK.matcher(parsed.getHost()).matches()));
      } catch (IllegalArgumentException e) {
        return false;
      }
    }

    private void check(Field oidc) {
      oidc.at("issuer")
          .require(isSafeForKeys(issuer), "must be an https:// URL, or http:// on loopback");
      oidc.at("audience").require(!audience.isBlank(), "must not be empty");
      oidc.at("clientId").require(clientId == null || !clientId.isBlank(), "must not be empty");
      oidc.at("scopes")
          .each(
              scopes, (scope, field) -> field.require(scope.matches("[!-~]+"), "must be one word"));
      oidc.at("sessionTtl")
          .require(
              !sessionTtl.isZero() && sessionTtl.compareTo(LONGEST_SESSION) <= 0,
              "must be longer than 0s, and at most " + Durations.format(LONGEST_SESSION));
      oidc.at("bindings").require(!bindings.isEmpty(), "must give someone a role");
      oidc.at("bindings").each(bindings, Binding::check);
    }
  }

  /** Gives a role to some users and groups of the issuer. */
  public record Binding(
      List<String> users, List<String> groups, Role role, List<String> namespaces) {
    private void check(Field binding) {
      binding.require(!users.isEmpty() || !groups.isEmpty(), "needs users or groups");
      checkNamespaces(namespaces, binding);
    }
  }

  /** The topic {@code slipway.spec.NAME}, and the role of whoever can write to it. */
  public record SpecTopic(String name, Role role, List<String> namespaces) {
    private void check(Field topic) {
      Formats.name(name, topic.at("name"));
      topic
          .at("role")
          .require(role != Role.VIEWER, "must be operator or admin: a topic only writes");
      checkNamespaces(namespaces, topic);
    }
  }

  /**
   * Reads the file's text.
   *
   * @throws IllegalArgumentException listing every fault
   */
  public static AccessFile parse(String text) {
    List<Document> documents;
    try {
      documents = Documents.read(text);
    } catch (UnreadableText e) {
      throw new IllegalArgumentException("line " + e.line() + ": " + e.withoutQuotes());
    }
    if (documents.isEmpty()) {
      return NONE;
    }
    Field root = Field.root();
    root.require(documents.size() == 1, "must be one document");
    Optional<AccessFile> file =
        StructureCheck.bind(documents.get(0).content(), AccessFile.class, root);
    file.ifPresent(given -> given.check(root));
    if (!root.faults().isEmpty()) {
      throw new IllegalArgumentException(
          root.faults().stream()
              .map(fault -> (fault.field().isEmpty() ? "" : fault.field() + ": ") + fault.message())
              .collect(joining("; ")));
    }
    return file.orElseThrow();
  }

  private void check(Field root) {
    if (oidc != null) {
      oidc.check(root.at("oidc"));
    }
    Set<String> names = new HashSet<>();
    root.at("topics")
        .each(
            topics,
            (topic, field) -> {
              topic.check(field);
              field.at("name").require(names.add(topic.name()), "is given twice");
            });
  }

  private static void checkNamespaces(List<String> namespaces, Field parent) {
    Field field = parent.at("namespaces");
    field.require(!namespaces.isEmpty(), "must name a namespace, or \"*\" for all");
    field.each(namespaces, Grant::checkNamespace);
  }
}
