package dev.slipway.talos.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Optional;

/**
 * Makes an RSA 4096 key in a JVM of its own, and hands it over through a pipe. {@code slipway up}
 * runs services without the optimising compiler, which alone has fast big-number arithmetic; there
 * the search for primes takes many times as long. This class may use nothing but the JDK.
 */
public final class KeyProcess {
  private KeyProcess() {}

  public static void main(String[] arguments) throws GeneralSecurityException, IOException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(4096);
    System.out.write(generator.generateKeyPair().getPrivate().getEncoded());
    System.out.flush();
  }

  static Process start() throws IOException, URISyntaxException {
    URL code =
        Optional.ofNullable(KeyProcess.class.getProtectionDomain().getCodeSource())
            .map(CodeSource::getLocation)
            .filter(location -> location.getProtocol().equals("file"))
            .orElseThrow(() -> new IOException("this class was not loaded from a file"));
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx32m",
            "-XX:-UsePerfData",
            "-cp",
            Path.of(code.toURI()).toString(),
            KeyProcess.class.getName())
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  static PrivateKey keyOf(Process process) throws GeneralSecurityException, IOException {
    try (InputStream pipe = process.getInputStream()) {
      return KeyFactory.getInstance("RSA")
          .generatePrivate(new PKCS8EncodedKeySpec(pipe.readAllBytes()));
    }
  }
}
