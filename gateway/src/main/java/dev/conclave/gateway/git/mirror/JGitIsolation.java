package dev.conclave.gateway.git.mirror;

import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.jspecify.annotations.Nullable;

/**
 * Keeps JGit from the git settings of whoever runs the server, whose {@code insteadOf} or {@code extraHeader} would
 * change where a credential goes. JGit has one such reader for the whole process.
 */
final class JGitIsolation extends SystemReader.Delegate {
    private JGitIsolation(SystemReader reader) {
        super(reader);
    }

    static synchronized void install() {
        if (!(SystemReader.getInstance() instanceof JGitIsolation)) {
            SystemReader.setInstance(new JGitIsolation(SystemReader.getInstance()));
        }
    }

    @Override
    public FileBasedConfig openUserConfig(Config parent, FS fs) {
        return new NoSettings(parent, fs);
    }

    @Override
    public FileBasedConfig openSystemConfig(Config parent, FS fs) {
        return new NoSettings(parent, fs);
    }

    @Override
    public FileBasedConfig openJGitConfig(Config parent, FS fs) {
        return new NoSettings(parent, fs);
    }

    private static final class NoSettings extends FileBasedConfig {
        NoSettings(Config parent, FS fs) {
            super(parent, null, fs);
        }

        /** With no value JGit spends seconds measuring the file system's clock. This one is safe on any. */
        @Override
        public @Nullable String getString(String section, @Nullable String subsection, String name) {
            return name.equals("timestampResolution") ? "2 seconds" : super.getString(section, subsection, name);
        }

        @Override
        public void load() {}

        @Override
        public void save() {}

        @Override
        public boolean isOutdated() {
            return false;
        }
    }
}
