// The native methods of org.baton.Native. Java has made sure that each handle is open.

#include <new>
#include <string>
#include <vector>

#include "baton/c_api.h"
#include "platforms/android/jni/java.h"

namespace baton::jni {
namespace {

// The handle that a function gives through its last parameter, or else 0.
template <typename Handle, typename Function, typename... Arguments>
jlong Make(JNIEnv* env, Function function, Arguments... arguments) {
  Handle* handle = nullptr;
  Check(env, function(arguments..., &handle));
  return Address(handle);
}

template <typename Handle, void (*kDestroy)(Handle*)>
void Destroy(JNIEnv*, jclass, jlong handle) {
  kDestroy(Pointer<Handle>(handle));
}

BatonInterpreter* Interpreter(jlong handle) { return Pointer<BatonInterpreter>(handle); }

template <BatonError* (*kFunction)(BatonInterpreter*)>
void Call(JNIEnv* env, jclass, jlong handle) {
  Check(env, kFunction(Interpreter(handle)));
}

const BatonTensor* TensorAt(JNIEnv* env, jlong handle, bool output, jint index) {
  const BatonTensor* tensor = nullptr;
  const auto get = output ? baton_interpreter_output : baton_interpreter_input;
  Check(env, get(Interpreter(handle), index, &tensor));
  return tensor;
}

jlong ModelFromFile(JNIEnv* env, jclass, jbyteArray path) {
  return Make<BatonModel>(env, baton_model_from_file, FromJava(env, path).c_str(), nullptr);
}

jlong ModelFromBuffer(JNIEnv* env, jclass, jobject buffer, jint position, jint limit) {
  const auto bytes = BytesOf(env, buffer, position, limit);
  if (!bytes) return 0;
  return Make<BatonModel>(env, baton_model_from_buffer, bytes->data(), bytes->size(), nullptr);
}

jlong ModelFromDescriptor(JNIEnv* env, jclass, jint descriptor, jlong offset, jlong length) {
  return Make<BatonModel>(env, baton_model_from_descriptor, descriptor, offset, length, nullptr);
}

jbyteArray Signature(JNIEnv* env, jclass, jlong model, jint index) {
  const char* const* keys = nullptr;
  int32_t count = 0;
  Check(env, baton_model_signatures(Pointer<BatonModel>(model), &keys, &count));
  return index < count ? ToJava(env, keys[index]) : nullptr;
}

jlong OpenDelegate(JNIEnv* env, jclass, jbyteArray name, jint precision, jobjectArray settings) {
  const std::vector<std::string> texts = EachFromJava<jbyteArray>(env, settings);
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  BatonDelegateOptions options = {};
  options.struct_size = sizeof(options);
  options.precision = precision;
  options.setting_count = static_cast<int32_t>(pointers.size());
  options.settings = pointers.data();
  return Make<BatonDelegate>(env, baton_delegate_open, FromJava(env, name).c_str(), &options);
}

jlong Retain(JNIEnv* env, jclass, jobject object) { return Address(env->NewGlobalRef(object)); }

void Release(JNIEnv* env, jclass, jlong reference) {
  env->DeleteGlobalRef(static_cast<jobject>(Pointer<void>(reference)));
}

jlong CreateInterpreter(JNIEnv* env, jclass, jlong model, jlongArray delegates, jint threads,
                        jboolean allow_fallback, jbyteArray signature, jbyteArray cache_directory,
                        jlong logged) {
  std::vector<BatonDelegate*> pointers;
  for (jlong address : FromJava(env, delegates)) {
    pointers.push_back(Pointer<BatonDelegate>(address));
  }
  const std::string key = signature != nullptr ? FromJava(env, signature) : "";
  const std::string folder = cache_directory != nullptr ? FromJava(env, cache_directory) : "";
  BatonInterpreterOptions options = {};
  options.struct_size = sizeof(options);
  options.threads = threads;
  options.delegate_count = static_cast<int32_t>(pointers.size());
  options.delegates = pointers.data();
  options.forbid_fallback = !allow_fallback;
  options.signature = signature != nullptr ? key.c_str() : nullptr;
  options.cache_directory = cache_directory != nullptr ? folder.c_str() : nullptr;
  options.log = logged != 0 ? Log : nullptr;
  options.log_context = Pointer<void>(logged);
  return Make<BatonInterpreter>(env, baton_interpreter_create, Pointer<BatonModel>(model),
                                &options);
}

void SelectSignature(JNIEnv* env, jclass, jlong handle, jbyteArray key) {
  Check(env, baton_interpreter_select_signature(Interpreter(handle), FromJava(env, key).c_str()));
}

jint Count(JNIEnv* env, jclass, jlong handle, jboolean output) {
  int32_t count = 0;
  const auto get = output ? baton_interpreter_output_count : baton_interpreter_input_count;
  Check(env, get(Interpreter(handle), &count));
  return count;
}

jint Find(JNIEnv* env, jclass, jlong handle, jboolean output, jbyteArray name) {
  int32_t index = 0;
  const auto find = output ? baton_interpreter_find_output : baton_interpreter_find_input;
  Check(env, find(Interpreter(handle), FromJava(env, name).c_str(), &index));
  return index;
}

jobject Describe(JNIEnv* env, jclass, jlong handle, jboolean output, jint index) {
  const BatonTensor* tensor = TensorAt(env, handle, output, index);
  return tensor != nullptr ? ToJava(env, *tensor) : nullptr;
}

void Resize(JNIEnv* env, jclass, jlong handle, jlongArray inputs, jobjectArray shapes) {
  const std::vector<int64_t> indices = FromJava(env, inputs);
  const std::vector<std::vector<int64_t>> dims = EachFromJava<jlongArray>(env, shapes);
  std::vector<BatonInputShape> all;
  for (size_t i = 0; i < dims.size(); ++i) {
    all.push_back(
        {static_cast<int32_t>(indices[i]), static_cast<int32_t>(dims[i].size()), dims[i].data()});
  }
  Check(env, baton_interpreter_resize(Interpreter(handle), all.data(),
                                      static_cast<int32_t>(all.size())));
}

void Copy(JNIEnv* env, jclass, jlong handle, jboolean output, jint index, jobject buffer,
          jint position, jint limit) {
  const auto bytes = BytesOf(env, buffer, position, limit);
  const BatonTensor* tensor = bytes ? TensorAt(env, handle, output, index) : nullptr;
  if (tensor == nullptr) return;
  Check(env, output ? baton_tensor_read(tensor, bytes->data(), bytes->size())
                    : baton_tensor_write(tensor, bytes->data(), bytes->size()));
}

void Bind(JNIEnv* env, jclass, jlong handle, jboolean output, jint index, jobject buffer,
          jint position, jint limit) {
  const auto bytes = BytesOf(env, buffer, position, limit);
  if (!bytes) return;
  BatonInterpreter* interpreter = Interpreter(handle);
  Check(env, output
                 ? baton_interpreter_bind_output(interpreter, index, bytes->data(), bytes->size())
                 : baton_interpreter_bind_input(interpreter, index, bytes->data(), bytes->size()));
}

jint VerifyDelegates(JNIEnv* env, jclass, jlong handle) {
  int32_t moved = 0;
  Check(env, baton_interpreter_verify_delegates(Interpreter(handle), kBatonSampleSeeded, &moved));
  return moved;
}

void ChooseFastest(JNIEnv* env, jclass, jlong handle) {
  Check(env, baton_interpreter_choose_fastest(Interpreter(handle), kBatonSampleSeeded));
}

jbyteArray Explain(JNIEnv* env, jclass, jlong handle) {
  const char* text = nullptr;
  if (!Check(env,
             baton_interpreter_explain(Interpreter(handle), kBatonExplainText, nullptr, &text))) {
    return nullptr;
  }
  jbyteArray copy = ToJava(env, text);
  baton_free(text);
  return copy;
}

// An exception must not unwind into the virtual machine, and copying an array may throw one.
template <auto kFunction, typename Return, typename... Arguments>
Return Guarded(JNIEnv* env, Arguments... arguments) try {
  return kFunction(env, arguments...);
} catch (const std::bad_alloc&) {
  Check(env, baton_error_create(kBatonResourceExhausted, "memory ran out"));
  return Return();
}

template <auto kFunction>
JNINativeMethod Method(const char* name, const char* signature) {
  const decltype(kFunction) guarded = Guarded<kFunction>;
  // The JDK's header, unlike Android's, leaves out the const.
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(guarded)};
}

bool Register(JavaVM* vm) {
  const JNINativeMethod methods[] = {
      Method<ModelFromFile>("modelFromFile", "([B)J"),
      Method<ModelFromBuffer>("modelFromBuffer", "(Ljava/nio/ByteBuffer;II)J"),
      Method<ModelFromDescriptor>("modelFromDescriptor", "(IJJ)J"),
      Method<Destroy<BatonModel, baton_model_destroy>>("destroyModel", "(J)V"),
      Method<Signature>("signature", "(JI)[B"),
      Method<OpenDelegate>("openDelegate", "([BI[[B)J"),
      Method<Destroy<BatonDelegate, baton_delegate_destroy>>("destroyDelegate", "(J)V"),
      Method<Retain>("retain", "(Ljava/lang/Object;)J"),
      Method<Release>("release", "(J)V"),
      Method<CreateInterpreter>("createInterpreter", "(J[JIZ[B[BJ)J"),
      Method<Destroy<BatonInterpreter, baton_interpreter_destroy>>("destroyInterpreter", "(J)V"),
      Method<SelectSignature>("selectSignature", "(J[B)V"),
      Method<Count>("count", "(JZ)I"),
      Method<Find>("find", "(JZ[B)I"),
      Method<Describe>("describe", "(JZI)Ljava/lang/Object;"),
      Method<Resize>("resize", "(J[J[[J)V"),
      Method<Copy>("copy", "(JZILjava/nio/ByteBuffer;II)V"),
      Method<Bind>("bind", "(JZILjava/nio/ByteBuffer;II)V"),
      Method<Call<baton_interpreter_invoke>>("invoke", "(J)V"),
      Method<Call<baton_interpreter_cancel>>("cancel", "(J)V"),
      Method<Call<baton_interpreter_reset_state>>("resetState", "(J)V"),
      Method<VerifyDelegates>("verifyDelegates", "(J)I"),
      Method<ChooseFastest>("chooseFastest", "(J)V"),
      Method<Explain>("explain", "(J)[B"),
  };
  return Connect(vm, methods);
}

}  // namespace
}  // namespace baton::jni

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  return baton::jni::Register(vm) ? JNI_VERSION_1_6 : JNI_ERR;
}
