package dev.slipway.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.InputLimits;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.net.URLDecoder;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A push to a branch or a tag, as a git server reports it.
 *
 * @param repositories the repository's addresses, as {@link GitUrls#repository} gives them
 * @param defaultBranch empty if the server did not say
 */
record GitPush(Set<String> repositories, String ref, String defaultBranch) {
  private static final String FORM = "payload=";
  private static final String BRANCHES = "refs/heads/";
  private static final String TAGS = "refs/tags/";
  private static final List<String> ADDRESSES =
      List.of("clone_url", "ssh_url", "html_url", "git_http_url", "git_ssh_url");

  /** Empty for every other event, such as a ping. */
  static Optional<GitPush> read(byte[] body, InputLimits limits) {
    JsonNode event = json(new String(body, UTF_8), limits);
    String ref = event.path("ref").asText();
    if (!ref.startsWith("refs/") || !event.has("after")) {
      return Optional.empty();
    }
    JsonNode repository = event.has("project") ? event.path("project") : event.path("repository");
    return Optional.of(
        new GitPush(
            ADDRESSES.stream()
                .flatMap(field -> GitUrls.repository(repository.path(field).asText()).stream())
                .collect(toSet()),
            ref,
            repository.path("default_branch").asText("")));
  }

  boolean concerns(Git source) {
    if (GitUrls.repository(source.url()).filter(repositories::contains).isEmpty()) {
      return false;
    }
    String revision = source.revision();
    if (revision == null || revision.equals("HEAD")) {
      return defaultBranch.isEmpty()
          ? ref.startsWith(BRANCHES)
          : ref.equals(BRANCHES + defaultBranch);
    }
    return List.of(revision, BRANCHES + revision, TAGS + revision).contains(ref)
        || (ref.startsWith(TAGS) && Git.looksLikeRange(revision));
  }

  // GitHub sends a form unless it is told otherwise.
  private static JsonNode json(String body, InputLimits limits) {
    try {
      String json =
          body.startsWith(FORM) ? URLDecoder.decode(body.substring(FORM.length()), UTF_8) : body;
      return Documents.readJson(json.getBytes(UTF_8), limits).stream()
          .findFirst()
          .orElseThrow(GitPush::notJson)
          .content();
    } catch (UnreadableText e) {
      throw e.isPastLimit() ? Refusal.unreadable(e) : notJson();
    } catch (IllegalArgumentException e) {
      throw notJson();
    }
  }

  private static Refusal notJson() {
    return Refusal.badRequest("the body is neither JSON nor a form with the field payload");
  }
}
