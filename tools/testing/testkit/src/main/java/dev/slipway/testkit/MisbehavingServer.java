package dev.slipway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.net.ServerSocketFactory;

/**
 * A broken server on loopback, for tests and benchmarks. It stands for a git server, a chart
 * repository, a registry or an API server. A word in the path says how it answers: {@code endless},
 * {@code dripping} or {@code hung}. Under {@code indexed}, a chart repository has a good index, and
 * under {@code paged}, an API server has lists with no last page.
 */
public final class MisbehavingServer implements AutoCloseable {
  public static final List<String> BEHAVIOURS = List.of("endless", "dripping", "hung");

  private static final int DRIP_MILLIS = 100;
  private static final int LINES_AT_ONCE = 1000;

  /** Far more than any limit lets through. */
  private static final int MOST_WRITES = 100_000;

  private static final String MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
  private static final String MANIFEST =
      """
      {"schemaVersion": 2, "mediaType": "%s",
       "config": {"mediaType": "application/vnd.cncf.helm.config.v1+json", "size": 1000000000, "digest": "sha256:%s"},
       "layers": []}"""
          .formatted(MANIFEST_TYPE, "0".repeat(64));

  private final ServerSocket listener;
  private final Set<Socket> waiting = ConcurrentHashMap.newKeySet();
  private final AtomicInteger calls = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public MisbehavingServer() throws IOException {
    this(ServerSocketFactory.getDefault());
  }

  /** A registry needs sockets that speak TLS. */
  public MisbehavingServer(ServerSocketFactory sockets) throws IOException {
    listener = sockets.createServerSocket(0, 200, InetAddress.getLoopbackAddress());
    threads.execute(this::accept);
  }

  public String url(String scheme, String path) {
    return scheme + "://127.0.0.1:" + listener.getLocalPort() + "/" + path;
  }

  /** How many calls have had a broken answer, or still get one. */
  public int calls() {
    return calls.get();
  }

  /** How many of those have not hung up. */
  public int callersWaiting() {
    return waiting.size();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : waiting) {
      socket.close();
    }
  }

  private void accept() {
    try {
      while (!listener.isClosed()) {
        Socket socket = listener.accept();
        threads.execute(() -> serve(socket));
      }
    } catch (IOException closed) {
      // Nothing is left to do.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      String request = in.lines().takeWhile(line -> !line.isEmpty()).collect(joining("\n"));
      String path = request.lines().findFirst().orElse("");
      OutputStream out = socket.getOutputStream();
      if (path.contains("/manifests/")) {
        String digest = "sha256:" + HexFormat.of().formatHex(hash("SHA-256", MANIFEST));
        whole(out, path, MANIFEST_TYPE + "\r\nDocker-Content-Digest: " + digest, MANIFEST);
      } else if (path.contains("/indexed/") && path.contains("index.yaml")) {
        whole(
            out,
            path,
            "text/yaml",
            "{apiVersion: v1, entries: {web: [{apiVersion: v2, name: web, version: 1.0.0, urls: [web.tgz]}]}}");
      } else if (path.contains("/paged/")) {
        whole(
            out,
            path,
            "application/json",
            "{\"metadata\": {\"continue\": \"more\"}, \"items\": [{}, {}]}");
      } else if (!path.isEmpty()) {
        waiting.add(socket);
        calls.incrementAndGet();
        if (path.contains("/hung")) {
          in.transferTo(Writer.nullWriter());
        } else {
          neverFinish(out, request, path.contains("/endless"));
        }
      }
    } catch (IOException | UncheckedIOException | InterruptedException hungUp) {
      // That is how each call ends.
    } finally {
      waiting.remove(socket);
    }
  }

  private static void whole(OutputStream out, String path, String type, String body)
      throws IOException {
    String head = head(type + "\r\nContent-Length: " + body.length());
    out.write((path.startsWith("HEAD") ? head : head + body).getBytes(UTF_8));
  }

  private static void neverFinish(OutputStream out, String request, boolean fast)
      throws IOException, InterruptedException {
    boolean git = request.contains("/info/refs");
    Matcher webSocket = Pattern.compile("(?i)sec-websocket-key: (\\S+)").matcher(request);
    if (git) {
      String start =
          packet("# service=git-upload-pack\n")
              + "0000"
              + packet("1".repeat(40) + " HEAD\0side-band-64k\n");
      out.write((head("application/x-git-upload-pack-advertisement") + start).getBytes(UTF_8));
    } else if (webSocket.find()) {
      byte[] proof = hash("SHA-1", webSocket.group(1) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
      out.write(
          ("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: "
                  + Base64.getEncoder().encodeToString(proof)
                  + "\r\n\r\n")
              .getBytes(UTF_8));
      // One frame of text, of a gigabyte.
      out.write(ByteBuffer.allocate(10).put((byte) 0x81).put((byte) 127).putLong(1 << 30).array());
    } else {
      out.write(head("application/json").getBytes(UTF_8));
    }
    int lines = fast ? LINES_AT_ONCE : 1;
    byte[] blanks = " ".repeat(64 * lines).getBytes(UTF_8);
    for (int write = 0; write < MOST_WRITES; write++) {
      out.write(git ? refs(write * lines, lines) : blanks);
      if (!fast) {
        Thread.sleep(DRIP_MILLIS);
      }
    }
  }

  private static byte[] refs(int first, int count) {
    String start = "1".repeat(40) + " refs/heads/b";
    return IntStream.range(first, first + count)
        .mapToObj(number -> packet(start + number + "\n"))
        .collect(joining())
        .getBytes(UTF_8);
  }

  private static String packet(String line) {
    return HexFormat.of().toHexDigits((short) (line.length() + 4)) + line;
  }

  private static String head(String type) {
    return "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: " + type + "\r\n\r\n";
  }

  private static byte[] hash(String algorithm, String text) {
    try {
      return MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
