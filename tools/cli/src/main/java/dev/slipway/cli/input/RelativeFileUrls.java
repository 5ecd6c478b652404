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

/** Makes relative file URLs absolute: the server does not know where a spec file was. */
final class RelativeFileUrls {
  private static final String SCHEME = "file:";
  private static final Pattern RELATIVE = Pattern.compile(SCHEME + "[^/].*");
  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private RelativeFileUrls() {}

  /** Changes the resource in place, so that its fields keep their lines. */
  static void makeAbsolute(JsonNode resource, Path folder) {
    makeAbsolute(resource.at("/spec/source/git"), "url", folder);
    makeAbsolute(resource.at("/spec/source/helm"), "repository", folder);
    for (String preset : List.of("calico", "openebs", "argocd")) {
      makeAbsolute(resource.path("spec").path(preset), "repository", folder);
    }
    resource.at("/spec/releases").forEach(release -> makeAbsolute(release, "repository", folder));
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
