package io.kaitai.struct;

/** Declares as much of Kaitai's Java runtime as the generated parsers use, to type-check them. */
public class KaitaiStream {
    public native boolean isEof();
    public native int pos();
    public native long size();
    public native void seek(long position);
    public native KaitaiStream substream(long length);
    public native int readU1();
    public native int readU2le();
    public native int readU2be();
    public native long readU4le();
    public native long readU4be();
    public native long readU8le();
    public native long readU8be();
    public native int readS4le();
    public native int readS4be();
    public native long readS8le();
    public native long readS8be();
    public native double readF8le();
    public native double readF8be();
    public native byte[] readBytes(long length);
    public native byte[] readBytesFull();
    public native byte[] readBytesTerm(byte end, boolean include, boolean consume, boolean eosError);
    public static native int mod(int a, int b);
    public static native long mod(long a, long b);
    public static native int byteArrayMax(byte[] bytes);

    public static class UndecidedEndiannessError extends RuntimeException {}

    public static class ValidationExprError extends RuntimeException {
        public ValidationExprError(Object actual, KaitaiStream io, String path) {}
    }

    public static class ValidationLessThanError extends RuntimeException {
        public ValidationLessThanError(Object least, Object actual, KaitaiStream io, String path) {}
    }

    public static class ValidationGreaterThanError extends RuntimeException {
        public ValidationGreaterThanError(Object most, Object actual, KaitaiStream io, String path) {}
    }
}
