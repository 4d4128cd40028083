#include "hotspot.hpp"

#include <jvmti.h>

#include <algorithm>

#include "hotspot_vm.hpp"

namespace {

using hotspot::require;

struct Java {
  Java() {
    // -Xrs leaves SIGQUIT to the harness. JNI calls run no compiled code, and the VM starts faster without compilers.
    JNIEnv* jni = hotspot::start_vm({"-Xrs", "-Xint"});
    require(jni->GetJavaVM(&vm) == JNI_OK, "GetJavaVM");
    require(vm->GetEnv(reinterpret_cast<void**>(&tools), JVMTI_VERSION_1_2) == JNI_OK, "GetEnv for JVM TI");
    jvmtiCapabilities wanted{};
    wanted.can_get_monitor_info = 1;
    require(tools->AddCapabilities(&wanted) == JVMTI_ERROR_NONE, "AddCapabilities");

    const auto find = [&](const char* name) { return static_cast<jclass>(jni->NewGlobalRef(jni->FindClass(name))); };
    object = find("java/lang/Object");
    thread = find("java/lang/Thread");
    not_owner = find("java/lang/IllegalMonitorStateException");
    was_interrupted = find("java/lang/InterruptedException");
    wait = jni->GetMethodID(object, "wait", "(JI)V");
    notify = jni->GetMethodID(object, "notify", "()V");
    notify_all = jni->GetMethodID(object, "notifyAll", "()V");
    hash_code = jni->GetMethodID(object, "hashCode", "()I");
    interrupt = jni->GetMethodID(thread, "interrupt", "()V");
    current_thread = jni->GetStaticMethodID(thread, "currentThread", "()Ljava/lang/Thread;");
    interrupted = jni->GetStaticMethodID(thread, "interrupted", "()Z");
  }

  JavaVM* vm = nullptr;
  jvmtiEnv* tools = nullptr;
  jclass object, thread, not_owner, was_interrupted;
  jmethodID wait, notify, notify_all, hash_code, interrupt, current_thread, interrupted;
};

const Java& java() {
  static const Java instance;
  return instance;
}

constinit thread_local JNIEnv* jni = nullptr;

jobject keep(jobject local) {
  jobject global = jni->NewGlobalRef(local);
  jni->DeleteLocalRef(local);
  return global;
}

void throw_pending_exception() {
  jthrowable thrown = jni->ExceptionOccurred();
  if (thrown == nullptr) return;
  jni->ExceptionClear();
  const bool not_owner = jni->IsInstanceOf(thrown, java().not_owner);
  require(not_owner || jni->IsInstanceOf(thrown, java().was_interrupted), "a call into Java");
  jni->DeleteLocalRef(thrown);
  if (not_owner) throw LockAdapter::NotOwner();
  throw LockAdapter::Interrupted();
}

template <class... Arguments>
void call(jobject object, jmethodID method, Arguments... arguments) {
  jni->CallVoidMethod(object, method, arguments...);
  throw_pending_exception();
}

}  // namespace

LockAdapter::LockAdapter() : object_(keep(jni->AllocObject(java().object))) {}
LockAdapter::~LockAdapter() { jni->DeleteGlobalRef(object_); }

void LockAdapter::lock() { require(jni->MonitorEnter(object_) == JNI_OK, "MonitorEnter"); }

void LockAdapter::unlock() {
  jni->MonitorExit(object_);
  throw_pending_exception();
}

bool LockAdapter::is_free() const {
  jvmtiMonitorUsage usage{};
  jni->PushLocalFrame(64);
  require(java().tools->GetObjectMonitorUsage(object_, &usage) == JVMTI_ERROR_NONE, "GetObjectMonitorUsage");
  java().tools->Deallocate(reinterpret_cast<unsigned char*>(usage.waiters));
  java().tools->Deallocate(reinterpret_cast<unsigned char*>(usage.notify_waiters));
  jni->PopLocalFrame(nullptr);
  return usage.owner == nullptr;
}

void LockAdapter::wait() { call(object_, java().wait, jlong{0}, jint{0}); }

// To Java a time-out of zero is for ever, and a negative one is an error.
void LockAdapter::wait_for(std::chrono::nanoseconds timeout) {
  const jlong nanoseconds = std::max<jlong>(timeout.count(), 1);
  call(object_, java().wait, nanoseconds / 1'000'000, static_cast<jint>(nanoseconds % 1'000'000));
}

void LockAdapter::notify_one() { call(object_, java().notify); }
void LockAdapter::notify_all() { call(object_, java().notify_all); }

std::uint32_t LockAdapter::identity_hash() {
  return static_cast<std::uint32_t>(jni->CallIntMethod(object_, java().hash_code));
}

// Handles are copied freely, so the reference is never deleted.
LockAdapter::Thread LockAdapter::current_thread() {
  static thread_local jobject self = keep(jni->CallStaticObjectMethod(java().thread, java().current_thread));
  return {self};
}

void LockAdapter::Thread::interrupt() const { call(object, java().interrupt); }
bool LockAdapter::interrupted() { return jni->CallStaticBooleanMethod(java().thread, java().interrupted); }

void LockAdapter::attach_thread() {
  require(java().vm->AttachCurrentThread(reinterpret_cast<void**>(&jni), nullptr) == JNI_OK, "AttachCurrentThread");
}

void LockAdapter::detach_thread() { require(java().vm->DetachCurrentThread() == JNI_OK, "DetachCurrentThread"); }
