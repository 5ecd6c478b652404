package dev.slipway.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes relative file URLs absolute: the server does not know where a spec file was. */
final class RelativeFileUrls {
  private static final String SCHEME = "file:";
  private static final Pattern RELATIVE = Pattern.compile(SCHEME + "[^/].*");
  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private RelativeFileUrls() {}

  /** Changes the resource in place, so that its fields keep their lines. */
  static void makeAbsolute(JsonNode resource, Path folder) {
    JsonNode spec = resource.path("spec");
    Stream.concat(Stream.of(spec, spec.path("addonSet")), spec.path("applications").valueStream())
        .forEach(each -> inSpec(each, folder));
  }

  private static void inSpec(JsonNode spec, Path folder) {
    makeAbsolute(spec.at("/source/git"), "url", folder);
    makeAbsolute(spec.at("/source/helm"), "repository", folder);
    makeAbsolute(spec.at("/source/helm/valuesGit"), "url", folder);
    for (String preset : List.of("calico", "openebs", "argocd")) {
      makeAbsolute(spec.path(preset), "repository", folder);
    }
    spec.path("releases").forEach(release -> makeAbsolute(release, "repository", folder));
  }

  private static void makeAbsolute(JsonNode parent, String field, Path folder) {
    String url = parent.path(field).asText("");
    if (parent instanceof ObjectNode object && RELATIVE.matcher(url).matches()) {
      object.put(field, absolute(url.substring(SCHEME.length()), folder));
    }
  }

  // This works on strings, since a Path cannot hold every character in every locale.
  private static String absolute(String relative, Path folder) {
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : (folder.toUri().getRawPath() + "/" + relative).split("/", -1)) {
      switch (segment) {
        case "", "." -> {}
        case ".." -> segments.pollLast();
        default -> segments.addLast(encoded(segment));
      }
    }
    return "file:///" + String.join("/", segments);
  }

  /** Takes a name that is percent-encoded already, or not, or in part. */
  private static String encoded(String segment) {
    String escaped = STRAY_PERCENT.matcher(segment).replaceAll("%25").replace("+", "%2B");
    return URLEncoder.encode(URLDecoder.decode(escaped, UTF_8), UTF_8).replace("+", "%20");
  }
}
