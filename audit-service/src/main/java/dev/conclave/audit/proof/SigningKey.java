package dev.conclave.audit.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret of the audit service. It signs checkpoints, and a key derived from it seals each row. */
public final class SigningKey {
    private static final String LABEL = "PRIVATE KEY";
    private static final String HMAC = "HmacSHA256";
    private static final int SEAL_BYTES = 16;

    private final KeyPair pair;
    private final byte[] sealKey;

    private SigningKey(byte[] seed) throws GeneralSecurityException {
        // The JDK derives a public key only while it generates a pair, so the generator is handed the known seed.
        var generator = KeyPairGenerator.getInstance(VerifyingKey.ALGORITHM);
        generator.initialize(NamedParameterSpec.ED25519, new SecureRandom() {
            @Override
            public void nextBytes(byte[] bytes) {
                System.arraycopy(seed, 0, bytes, 0, bytes.length);
            }
        });
        pair = generator.generateKeyPair();
        sealKey = hmac(seed, "conclave-row-seal/1".getBytes(UTF_8));
    }

    /** Reads Ed25519 keys in PKCS #8 PEM form, in the order of the file. There is at least one. */
    public static List<SigningKey> readAll(Path file) throws IOException {
        try {
            var keys = new ArrayList<SigningKey>();
            for (byte[] der : Pem.decode(LABEL, Files.readString(file))) {
                var key = (EdECPrivateKey)
                        KeyFactory.getInstance(VerifyingKey.ALGORITHM).generatePrivate(new PKCS8EncodedKeySpec(der));
                keys.add(new SigningKey(key.getBytes().orElseThrow()));
            }
            return keys;
        } catch (GeneralSecurityException | IllegalArgumentException | CharacterCodingException e) {
            throw new IOException(
                    file + " is no Ed25519 private key in PEM form (" + e.getMessage() + "). Restore it from a backup;"
                            + " for a new trail, make one with 'openssl genpkey -algorithm ed25519'.",
                    e);
        }
    }

    /** The file's first key, after writing a new one with mode 0600 if there is no such file. */
    public static SigningKey readOrCreate(Path file) throws IOException {
        if (Files.notExists(file)) {
            PrivateFiles.replace(file, newPem());
        }
        return readAll(file).getFirst();
    }

    /** Puts a new key before those in the file. */
    public static void prependNew(Path file) throws IOException {
        PrivateFiles.replace(file.toRealPath(), newPem() + Files.readString(file));
    }

    private static String newPem() {
        try {
            KeyPair fresh = KeyPairGenerator.getInstance(VerifyingKey.ALGORITHM).generateKeyPair();
            return Pem.encode(LABEL, fresh.getPrivate().getEncoded());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime lacks Ed25519", e);
        }
    }

    public VerifyingKey verifyingKey() {
        return new VerifyingKey(pair.getPublic());
    }

    public SignedStatement sign(String text) {
        try {
            Signature signer = Signature.getInstance(VerifyingKey.ALGORITHM);
            signer.initSign(pair.getPrivate());
            signer.update(text.getBytes(UTF_8));
            return new SignedStatement(text, Base64.getEncoder().encodeToString(signer.sign()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime lacks Ed25519", e);
        }
    }

    /** A mark that only the holder of this key can make or check. Unlike a signature, it is cheap enough for every row. */
    public String seal(String text) {
        return HexFormat.of().formatHex(hmac(sealKey, text.getBytes(UTF_8)), 0, SEAL_BYTES);
    }

    private static byte[] hmac(byte[] key, byte[] content) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key, HMAC));
            return mac.doFinal(content);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + HMAC, e);
        }
    }
}
