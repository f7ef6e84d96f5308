// The only file that differs between the driver's variants.
extern const char *const kBuiltInFault = BUILT_IN_FAULT;
