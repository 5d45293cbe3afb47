"""moto_server with the parts of CloudFormation that it lacks. Stock moto skips unknown types and reports success."""

import sys

from moto.awslambda import models as awslambda
from moto.cloudformation import models as cloudformation
from moto.cloudformation.responses import CloudFormationResponse
from moto.core.common_models import CloudFormationModel
from moto.core.responses import ActionResult
from moto.server import main

# moto derives a model's service from the name of its module.
__name__ = "moto.awslambda.shim"


class Resource:
    def __init__(self, ref, attributes):
        self.physical_resource_id = ref
        self.attributes = attributes

    @staticmethod
    def cloudformation_name_type():
        return ""

    @classmethod
    def has_cfn_attr(cls, name):
        return True

    def get_cfn_attribute(self, name):
        return self.attributes[name]


class Alias(Resource, CloudFormationModel):
    @staticmethod
    def cloudformation_type():
        return "AWS::Lambda::Alias"

    @classmethod
    def create_from_cloudformation_json(cls, name, resource, account, region, **_):
        given = resource["Properties"]
        backend = awslambda.lambda_backends[account][region]
        alias = backend.create_alias(given["Name"], given["FunctionName"], str(given["FunctionVersion"]), "", None)
        return cls(alias.arn, {"AliasArn": alias.arn})


class Url(Resource, CloudFormationModel):
    @staticmethod
    def cloudformation_type():
        return "AWS::Lambda::Url"

    @classmethod
    def create_from_cloudformation_json(cls, name, resource, account, region, **_):
        given = resource["Properties"]
        target = given["TargetFunctionArn"]
        config = awslambda.lambda_backends[account][region].create_function_url_config(target, given)
        # Real Function URLs end with a slash.
        config.url += "/"
        return cls(target, {"FunctionUrl": config.url, "FunctionArn": target})


# moto's Version has no attributes.
awslambda.LambdaVersion.has_cfn_attr = classmethod(lambda cls, name: name == "Version")
awslambda.LambdaVersion.get_cfn_attribute = lambda self, name: str(self.version)
awslambda.LambdaVersion.physical_resource_id = property(lambda self: f"version:{self.version}")

# Executing a change set leaves the stack's template and outputs stale.
ChangeSet = getattr(cloudformation, "ChangeSet", None) or cloudformation.FakeChangeSet
stock_apply = ChangeSet.apply


def apply(self):
    stock_apply(self)
    self.stack.template_dict = self.template_dict
    self.stack.output_map = self.stack._create_output_map()


ChangeSet.apply = apply


def update_termination_protection(self):
    stack = self.cloudformation_backend.get_stack(self._get_param("StackName"))
    stack.enable_termination_protection = str(self._get_param("EnableTerminationProtection")).lower() == "true"
    return ActionResult({"StackId": stack.stack_id})


CloudFormationResponse.update_termination_protection = update_termination_protection

main(sys.argv[1:])
