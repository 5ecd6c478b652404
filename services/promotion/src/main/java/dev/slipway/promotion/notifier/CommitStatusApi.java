package dev.slipway.promotion.notifier;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.kinds.notifier.NotifierSpec.GitProvider;
import dev.slipway.promotion.notify.ReceiverSecret;
import dev.slipway.promotion.notify.UnusableSecret;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The server that a Secret names. The token goes there and nowhere else: an Application's URL gives
 * only the path of a repository.
 *
 * @param server its web address, without a slash at the end
 * @param hosts the names by which Applications reach its repositories
 */
record CommitStatusApi(GitProvider provider, URI server, Set<String> hosts) {
  private static final Pattern SEGMENT = Pattern.compile("(?!\\.+$)[\\w.+-]+");

  /** GitHub takes 140 characters, and an excerpt adds three. */
  private static final int LONGEST_DESCRIPTION = 137;

  /** For GitLab's name and target_url. */
  private static final int LONGEST_FIELD = 255;

  static CommitStatusApi of(GitProvider provider, ReceiverSecret secret) {
    if (!secret.require("token").matches("\\p{Graph}+")) {
      throw new UnusableSecret("token holds a space, or a character that no token has");
    }
    URI given =
        secret.find("url").isPresent() || provider == GitProvider.GITEA
            ? secret.url()
            : URI.create(
                provider == GitProvider.GITHUB ? "https://github.com" : "https://gitlab.com");
    if (NetworkAddresses.isClearText(given.toString())) {
      throw new UnusableSecret("the token would be sent in clear text; url needs https://");
    }
    if (given.getRawUserInfo() != null
        || given.getRawQuery() != null
        || given.getRawFragment() != null
        || given.getHost().equalsIgnoreCase("api.github.com")
        || given.getRawPath().matches(".*/api/v\\d/*")) {
      throw new UnusableSecret(
          "url must be the server's web address, such as https://git.example.com");
    }
    String host = given.getHost().toLowerCase(Locale.ROOT);
    String aliases =
        switch (host) {
          case "github.com" -> "ssh.github.com";
          case "gitlab.com" -> "altssh.gitlab.com";
          default -> "";
        };
    String all = host + " " + aliases + " " + secret.find("hosts").orElse("");
    return new CommitStatusApi(
        provider,
        URI.create(given.toString().replaceFirst("/+$", "")),
        Stream.of(all.toLowerCase(Locale.ROOT).split("[\\s,]+")).collect(toUnmodifiableSet()));
  }

  /** Such as {@code acme/shop}; empty if the URL is no repository of this server. */
  Optional<String> pathOf(String repositoryUrl) {
    String[] hostAndPath = GitUrls.repository(repositoryUrl).orElse("/").split("/", 2);
    String path = hostAndPath[1];
    // A server below a path has it in its HTTP addresses, and not in those for SSH.
    String root = (server.getPath() + "/").substring(1).toLowerCase(Locale.ROOT);
    if (!GitUrls.isSsh(repositoryUrl) && path.startsWith(root)) {
      path = path.substring(root.length());
    }
    String[] segments = path.split("/", -1);
    boolean valid =
        hosts.contains(hostAndPath[0])
            && (segments.length == 2 || (segments.length > 2 && provider == GitProvider.GITLAB))
            && Stream.of(segments).allMatch(SEGMENT.asMatchPredicate());
    return valid ? Optional.of(path) : Optional.empty();
  }

  HttpRequest request(CommitStatus status, ReceiverSecret secret) {
    String path =
        pathOf(status.repository())
            .orElseThrow(() -> new UnusableSecret("the Secret names another server now"));
    String token = secret.require("token");
    String statuses = "/statuses/" + status.commit();
    HttpRequest.Builder post =
        switch (provider) {
          case GITHUB ->
              post(githubApi() + "/repos/" + path + statuses, status)
                  .header("Authorization", "Bearer " + token)
                  .header("Accept", "application/vnd.github+json");
          case GITLAB ->
              post(server + "/api/v4/projects/" + path.replace("/", "%2F") + statuses, status)
                  .header("PRIVATE-TOKEN", token);
          case GITEA ->
              post(server + "/api/v1/repos/" + path + statuses, status)
                  .header("Authorization", "token " + token);
        };
    return post.build();
  }

  private String githubApi() {
    String host = server.getHost().toLowerCase(Locale.ROOT);
    return host.equals("github.com") || host.endsWith(".ghe.com")
        ? "https://api." + host
        : server + "/api/v3";
  }

  private HttpRequest.Builder post(String url, CommitStatus status) {
    boolean gitlab = provider == GitProvider.GITLAB;
    String state =
        switch (status.state()) {
          case PENDING -> "pending";
          case SUCCESS -> "success";
          case FAILURE -> gitlab ? "failed" : "failure";
        };
    // GitHub refuses characters beyond the Basic Multilingual Plane.
    String oneLine = status.description().replaceAll("[\\s\\p{Cntrl}\\x{10000}-\\x{10ffff}]+", " ");
    ObjectNode body =
        Json.object()
            .put("state", state)
            .put(
                gitlab ? "name" : "context",
                "slipway/" + status.application().namespace() + "/" + status.application().name())
            .put("description", Excerpts.text(oneLine, LONGEST_DESCRIPTION));
    if (status.url() != null && status.url().length() <= LONGEST_FIELD) {
      body.put("target_url", status.url());
    }
    return ReceiverSecret.jsonPost(URI.create(url), body);
  }
}
