package dev.slipway.reconciler.source.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.chart.Versions;
import dev.slipway.model.Digests;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.process.ReadLimits;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Pulls from one repository of an OCI registry. It checks every digest. */
final class Registry {
  private static final String MANIFESTS =
      "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json";
  private static final Pattern PARAMETER = Pattern.compile("(\\w++)=\"([^\"]*+)\"");
  private static final Pattern NEXT_PAGE = Pattern.compile("<[^?>]*+(\\?[^>]++)>;\\s*rel=\"?next");
  private static final Pattern DIGEST = Pattern.compile("sha256:[0-9a-f]{64}");

  /** A manifest, and the digest of its first layer. */
  record Artifact(String digest, String layer) {}

  private final URI base;
  private final String repository;
  private final WebClient web;
  private Map<String, String> authorization = Map.of();

  Registry(String url, Login login, ReadLimits limits) {
    URI address = URI.create(url);
    // Docker Hub's API is not at the name that images have.
    String server = address.getRawAuthority().replaceFirst("^docker\\.io$", "registry-1.$0");
    this.repository = address.getRawPath().substring(1);
    this.base = URI.create("https://" + server + "/v2/" + repository + "/");
    this.web = new WebClient(base.getHost(), login, limits);
  }

  /** The highest tag in a range. The client's deadline ends a list that has no last page. */
  Optional<String> newestTag(String range) throws IOException {
    Optional<String> newest = Optional.empty();
    Optional<String> query = Optional.of("");
    while (query.isPresent()) {
      WebClient.Reply page = get("tags/list" + query.get(), "the tags");
      Stream<String> tags =
          json(page).path("tags").valueStream().map(tag -> tag.asText().replace('_', '+'));
      newest = Versions.newest(Stream.concat(newest.stream(), tags), range);
      query =
          page.headers
              .firstValue("Link")
              .map(NEXT_PAGE::matcher)
              .filter(Matcher::find)
              .map(link -> link.group(1));
    }
    return newest;
  }

  /** {@code reference} is a tag or a digest. A tag has '_' for a version's '+'. */
  Artifact artifact(String reference) throws IOException {
    WebClient.Reply manifest =
        verified(get("manifests/" + reference.replace('+', '_'), reference), reference);
    JsonNode layer = json(manifest).at("/layers/0");
    if (!layer.path("mediaType").asText().endsWith("gzip")
        || !DIGEST.matcher(layer.path("digest").asText()).matches()) {
      throw new IOException("the first layer of " + reference + " is no gzipped tar file");
    }
    return new Artifact("sha256:" + Digests.sha256(manifest.body), layer.path("digest").asText());
  }

  byte[] layerOf(Artifact artifact) throws IOException {
    return verified(get("blobs/" + artifact.layer(), "the layer"), artifact.layer()).body;
  }

  private static WebClient.Reply verified(WebClient.Reply reply, String reference)
      throws IOException {
    if (DIGEST.matcher(reference).matches() && !reference.endsWith(Digests.sha256(reply.body))) {
      throw new IOException("what the registry sent does not have the digest " + reference);
    }
    return reply;
  }

  private WebClient.Reply get(String path, String what) throws IOException {
    WebClient.Reply reply = send(path);
    if (reply.status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      authorization = answer(reply.headers.firstValue("WWW-Authenticate").orElse(""));
      reply = send(path);
    }
    return reply.orThrow(what);
  }

  private WebClient.Reply send(String path) throws IOException {
    Map<String, String> headers = new HashMap<>(authorization);
    headers.put("Accept", MANIFESTS + ", */*;q=0.1");
    return web.get(URI.create(base + path), headers);
  }

  private Map<String, String> answer(String challenge) throws IOException {
    if (!challenge.toLowerCase(Locale.ROOT).startsWith("bearer ")) {
      return web.basicLogin();
    }
    Map<String, String> given = new HashMap<>();
    PARAMETER.matcher(challenge).results().forEach(each -> given.put(each.group(1), each.group(2)));
    String realm = given.getOrDefault("realm", "");
    if (!realm.startsWith("https://")) {
      throw new IOException("the registry's token service does not use TLS");
    }
    String query =
        "service=%s&scope=repository:%s:pull"
            .formatted(URLEncoder.encode(given.getOrDefault("service", ""), UTF_8), repository);
    JsonNode reply =
        json(
            web.get(URI.create(realm + (realm.contains("?") ? "&" : "?") + query), web.basicLogin())
                .orThrow("a token"));
    String token = reply.path("token").asText(reply.path("access_token").asText());
    // The HTTP client would quote a header that it refuses.
    if (!token.matches("\\p{Graph}++")) {
      throw new IOException("the registry's token service gave no token");
    }
    return Map.of("Authorization", "Bearer " + token);
  }

  private static JsonNode json(WebClient.Reply reply) throws IOException {
    try {
      return Documents.readJson(reply.body, InputLimits.DEFAULT).stream()
          .map(Document::content)
          .findFirst()
          .orElseGet(Json::object);
    } catch (UnreadableText e) {
      throw new IOException("the registry's answer is not JSON, or is too large");
    }
  }
}
